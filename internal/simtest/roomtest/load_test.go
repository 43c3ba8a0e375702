package roomtest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

// limitUplink drops what a peer sends beyond a rate in bit/s, on all its links together.
func (r room) limitUplink(p *peer, rate float64) {
	const burst = 50 * time.Millisecond
	var freeAt time.Duration
	r.Net.Intercept(func(from, _ transport.Peer, datagram []byte) []byte {
		if from.Name != p.Name() {
			return datagram
		}
		if freeAt = max(freeAt, r.Net.Elapsed()); freeAt > r.Net.Elapsed()+burst {
			return nil
		}
		freeAt += time.Duration(float64(8*(len(datagram)+netsim.Overhead)) / rate * float64(time.Second))
		return datagram
	})
}

func TestAHubWhoseUplinkIsFullRetires(t *testing.T) {
	r, c := gatherCrowd(t, pairs, nil)
	hub := r.Peer(linkTo(r.distantPair()).Via)
	r.limitUplink(hub, 100e3)
	r.until(15*time.Second, func() error { return unless(!hub.Stats().Hub, "%s is still a hub", hub.Name()) })
	r.Run(4 * time.Second)
	cost := c.Measure(2 * time.Second)
	r.must(unless(cost.Hubs == 4 && !hub.Stats().Hub && cost.Far.Error < 0.25, "%d hubs, and far cars are %v", cost.Hubs, cost.Far))
	r.nobodyLeft()
}

func TestAHubStaysWhenOthersAreToBlameForItsLosses(t *testing.T) {
	r, _ := gatherCrowd(t, pairs, nil)
	client, far := r.distantPair()
	hub, lossy := r.Peer(linkTo(client, far).Via), roomsim.WiFi
	stays := func() error { return unless(hub.Stats().Hub, "%s has retired", hub.Name()) }
	lossy.Loss = 0.4
	r.Net.SetLink(hub.Name(), client.Name(), lossy)
	r.each(10*time.Second, stays)
	lossy.Loss = 0.2
	r.Net.SetConditions(lossy)
	r.each(15*time.Second, stays)
}

func TestAHuddleKeepsToTheLimits(t *testing.T) {
	slow(t)
	t.Parallel()
	c, err := roomsim.NewCrowd(1, roomsim.Layouts["huddle"], 40, nil)
	r := room{c.Room, t}
	r.must(err)
	r.Run(3 * time.Second)
	cost := c.Measure(3 * time.Second)
	r.must(unless(cost.MostLinks <= 32 && cost.MostUpload < 1000e3 && cost.Upload < 500e3 && cost.Near.Error < 0.5,
		"%d links, %.0f bit/s and %.0f at most, and near cars are %v", cost.MostLinks, cost.Upload, cost.MostUpload, cost.Near))
	r.nobodyLeft()
}

func TestAGamesOwnTransportStaysAFullMesh(t *testing.T) {
	t.Parallel()
	r := room{roomsim.New(1, onFloor(crate("crate", 0, 0.5, 0))), t}
	for i := range sparseSize {
		node := r.Net.Join(fmt.Sprint("p", i))
		session, err := baton.NewSession(struct{ transport.Transport }{node}, r.Config)
		r.must(err)
		r.Peers = append(r.Peers, &peer{Session: session, Node: node})
		r.Run(2 * roomsim.Frame)
	}
	r.agree(20 * time.Second)
	r.must(r.Peers[sparseSize-1].Grab("crate"))
	r.owns(r.Peers[sparseSize-1], "crate", true)
	for _, p := range r.Peers {
		stats := p.Stats()
		unlinked := slices.ContainsFunc(stats.Links, func(l baton.LinkStats) bool { return !l.Linked })
		r.must(unless(!stats.Hub && !unlinked && len(stats.Links) == sparseSize-1, "%s is not in a full mesh: %+v", p.Name(), stats.Links))
	}
}
