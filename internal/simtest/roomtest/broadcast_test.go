package roomtest_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/transport"
)

// uploaded returns the bytes that a peer has sent.
func (r room) uploaded(from *peer) (bytes int) {
	for _, to := range r.others(from) {
		bytes += int(r.Net.Traffic(from.Name(), to.Name()).Bytes)
	}
	return bytes
}

func (r room) allHave(limit time.Duration, but *peer, what string, has func(*peer) bool) time.Duration {
	r.t.Helper()
	return r.until(limit, func() error {
		for _, p := range r.others(but) {
			if !has(p) {
				return fmt.Errorf("%s lacks %s", p.Name(), what)
			}
		}
		return nil
	})
}

func TestWritesAndSpawnsCostTheirAuthorOneLink(t *testing.T) {
	r := gatherStanders(t, onFloor())
	a, b := r.distantPair()
	const rounds = 10
	before := r.uploaded(a)
	for i := range rounds {
		post := crate(fmt.Sprint("post", i), float64(5*i), 0.5, 0)
		post.Mass = 0
		r.must(a.Spawn(post))
		for _, p := range r.Peers {
			r.must(p.Values().Add("score", 1))
		}
		r.Run(500 * time.Millisecond)
		r.must(a.Despawn(post.Name))
	}
	r.allHave(2*time.Second, nil, "some news", func(p *peer) bool {
		return p.Values().Number("score") == rounds*sparseSize && len(p.Seen(baton.Despawned)) == rounds
	})
	// One copy for each peer would be over 100 kB.
	r.must(unless(r.uploaded(a)-before < 25_000, "it sent %d bytes", r.uploaded(a)-before))
	byA := func(e baton.Event) bool { return e.Peer == a.Name() }
	r.must(unless(slices.ContainsFunc(b.Seen(baton.ValueChanged), byA), "no addition is its author's"))
}

func TestAMessageFollowsTheNewsBeforeIt(t *testing.T) {
	r := gatherStanders(t, onFloor())
	a, b := r.distantPair()
	r.Net.SetConditions(roomsim.Bad)
	r.OnUpdate = func(p *peer, events []baton.Event) {
		for _, e := range events {
			if name := string(e.Data); e.Kind == baton.Message {
				r.must(unless(p.Object(name) != nil && p.Values().Number(name) == 1, "the message overtook %s", name))
			}
		}
	}
	for i := range 10 {
		name := fmt.Sprint("crate", i)
		r.must(a.Spawn(crate(name, float64(5*i), 0.5, 0)), a.Values().Put(name, 1), a.Send(b.Name(), []byte(name)))
		r.Run(100 * time.Millisecond)
	}
	r.until(10*time.Second, func() error { return unless(len(b.Seen(baton.Message)) == 10, "messages are missing") })
}

func TestNewsOutlivesAHub(t *testing.T) {
	r := gatherStanders(t, onFloor())
	a, b := r.distantPair()
	r.Crash(r.Peer(linkTo(a, b).Via))
	r.must(a.Spawn(crate("a's", 0, 0.5, 0)), a.Values().Put("a", 1), b.Spawn(crate("b's", 5, 0.5, 0)), b.Values().Put("b", 1))
	r.allHave(5*time.Second, nil, "some news", func(p *peer) bool {
		return p.Object("a's") != nil && p.Object("b's") != nil && len(p.Values().All()) == 2
	})
}

func TestALongMessageGoesOnceAndCannotBeChanged(t *testing.T) {
	r := gatherStanders(t, onFloor())
	a, b := r.distantPair()
	long := bytes.Repeat([]byte("true"), 2000)
	hasAll := func(count int) func(*peer) bool {
		return func(p *peer) bool { return len(p.Seen(baton.Message)) == count }
	}
	before := r.uploaded(a)
	r.must(a.Send("", long), a.Send("", nil))
	took := r.allHave(3*time.Second, a, "the messages", hasAll(2))
	t.Logf("%d bytes reached everybody in %v, for %d sent", len(long), took, r.uploaded(a)-before)
	r.must(unless(r.uploaded(a)-before < 4*len(long), "it sent %d bytes", r.uploaded(a)-before))

	forged := false
	r.Net.Intercept(func(_, to transport.Peer, datagram []byte) []byte {
		frames, _, _ := packet.ParseBundle(nil, datagram)
		for _, f := range frames {
			if to.Name == b.Name() && f.From == 0 && bytes.Contains(f.Data, long[:8]) {
				copy(f.Data, bytes.ReplaceAll(f.Data, []byte("true"), []byte("fake")))
				forged = true
			}
		}
		return datagram
	})
	r.must(a.Send("", long))
	r.allHave(8*time.Second, a, "the message", hasAll(3))
	r.must(unless(forged, "nothing was forged"))
	for _, p := range r.others(a) {
		got := p.Seen(baton.Message)
		r.must(unless(bytes.Equal(got[0].Data, long) && len(got[1].Data) == 0 && bytes.Equal(got[2].Data, long), "%s has other messages", p.Name()))
	}
}

func TestLastWordsBeforeCloseReachEverybody(t *testing.T) {
	r := gatherStanders(t, onFloor())
	for i := range 5 {
		a := r.Peers[len(r.Peers)-1]
		r.must(a.Values().Add("gone", 1), a.Send("", []byte("bye")), a.Close())
		r.Crash(a)
		r.allHave(time.Second, nil, "the last words", func(p *peer) bool {
			return len(p.Seen(baton.Message)) == i+1 && len(p.Seen(baton.Left)) == i+1 && p.Values().Number("gone") == float64(i+1)
		})
	}
}

func TestAHubThatForwardsNothingCostsFewLinksAtATime(t *testing.T) {
	slow(t)
	r := gatherStanders(t, onFloor())
	a, _ := r.distantPair()
	r.Net.Intercept(func(_, _ transport.Peer, datagram []byte) []byte {
		frames, hears, _ := packet.ParseBundle(nil, datagram)
		bundle := packet.AppendBundle(nil, hears)
		for _, f := range frames {
			if f.From != authority.PeerID(a.Node.Self().Instance) {
				bundle = f.Append(bundle)
			}
		}
		return bundle
	})
	r.must(a.Send("", []byte("hello")))
	r.allHave(15*time.Second, a, "the message", func(p *peer) bool {
		links := slices.DeleteFunc(a.Stats().Links, func(l baton.LinkStats) bool { return !l.Linked })
		r.must(unless(len(links) < sparseSize*3/4, "it has %d links", len(links)))
		return len(p.Seen(baton.Message)) == 1
	})
}
