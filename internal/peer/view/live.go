package view

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
)

// Peer shows a running peer, and lets a page play as it.
func Peer(peer *headless.Peer) Subject { return live{only: peer} }

// Demo shows a demo's peers, and lets a page play as any of them, and add and
// kill them. Bots that were told to wait start when the first page looks.
func Demo(d *demo.Demo) Subject { return live{demo: d} }

// live is one peer or a demo.
type live struct {
	only *headless.Peer
	demo *demo.Demo
}

func (l live) peers() (peers []*headless.Peer) {
	if l.demo == nil {
		return []*headless.Peer{l.only}
	}
	for _, member := range l.demo.Members() {
		peers = append(peers, member.Peer)
	}
	return peers
}

// member returns nil outside a demo, and for a peer that has been killed.
func (l live) member(peer *headless.Peer) *demo.Member {
	if l.demo == nil {
		return nil
	}
	return l.demo.Member(peer.Name)
}

// setManual sends a demo peer's bot away, or calls it back.
func (l live) setManual(peer *headless.Peer, manual bool) {
	if member := l.member(peer); member != nil {
		member.Manual.Store(manual)
	}
}

func (l live) visit() visit { return &liveVisit{live: l} }

type liveVisit struct {
	live
	feeds []*feed
	told  int // of the demo's notices
	// driver is the peer whose car this page drives, if any.
	driver *headless.Peer
	// walker is the character of that peer's that it has walked, if any.
	walker string
}

func (v *liveVisit) look(r request) picture {
	p, peers := picture{Kind: "peer"}, v.peers()
	if v.demo != nil {
		p.Kind = "demo"
		v.demo.Go()
		p.Notices, v.told = v.demo.Notices.Since(v.told)
	}
	for _, peer := range peers {
		link := peer.Link.Conditions()
		p.Members = append(p.Members, member{peer.Name, impairment{link.Delay.Seconds(), link.Jitter.Seconds(), link.Loss}, peer.Link.IsCut()})
	}
	v.tune(choose(peers, r.Screens))
	for _, f := range v.feeds {
		if s, news := f.screen(); s != nil {
			p.Screens, p.Notices = append(p.Screens, s), append(p.Notices, news...)
		}
	}
	return p
}

// choose returns the peers to show: those wanted, each in its place, and the
// oldest others in the places that are left.
func choose(peers []*headless.Peer, wanted []string) []*headless.Peer {
	rest, chosen := slices.Clone(peers), make([]*headless.Peer, maxScreens)
	for place, name := range wanted {
		if i := slices.IndexFunc(rest, func(p *headless.Peer) bool { return p.Name == name }); i >= 0 {
			chosen[place] = rest[i]
			rest = slices.Delete(rest, i, i+1)
		}
	}
	for place := range chosen {
		if chosen[place] == nil && len(rest) > 0 {
			chosen[place], rest = rest[0], rest[1:]
		}
	}
	return slices.DeleteFunc(chosen, func(p *headless.Peer) bool { return p == nil })
}

// tune keeps a feed for as long as its peer stays in the same place.
func (v *liveVisit) tune(peers []*headless.Peer) {
	feeds := make([]*feed, len(peers))
	for i, f := range v.feeds {
		if i < len(peers) && f.peer == peers[i] {
			feeds[i] = f
		} else {
			f.stop()
		}
	}
	for i, peer := range peers {
		if feeds[i] == nil {
			feeds[i] = newFeed(peer, v.member(peer))
		}
	}
	v.feeds = feeds
}

func (v *liveVisit) close() {
	v.tune(nil)
	v.letGo()
}

func (v *liveVisit) do(ctx context.Context, r request) error {
	if r.Op == "add" || r.Op == "kill" || r.Op == "restack" {
		return v.direct(ctx, r)
	}
	peers := v.peers()
	i := slices.IndexFunc(peers, func(p *headless.Peer) bool { return p.Name == r.Peer })
	if i < 0 {
		return noPeer(r.Peer)
	}
	switch peer := peers[i]; r.Op {
	case "link":
		link := peer.Link.Conditions()
		link.Delay, link.Jitter, link.Loss = seconds(r.Delay), seconds(r.Jitter), r.Loss
		peer.Link.Set(link)
	case "cut":
		peer.Link.SetCut(r.Cut)
	case "push":
		return peer.With(func(room protocol.Room) error { return room.Impulse(r.Object, r.Impulse) })
	default:
		return v.atWheel(peer, r)
	}
	return nil
}

// direct carries out the ops that only a demo has.
func (v *liveVisit) direct(ctx context.Context, r request) error {
	if v.demo == nil {
		return fmt.Errorf("only peer demo has %s", r.Op)
	}
	if r.Op == "add" {
		_, err := v.demo.Add(ctx)
		return err
	}
	member := v.demo.Member(r.Peer)
	switch {
	case member == nil:
		return noPeer(r.Peer)
	case r.Op == "restack":
		return member.Restack()
	case len(v.demo.Members()) == 1:
		return errors.New("the last peer has the only copy of the world: add another first")
	}
	v.demo.Kill(member)
	return nil
}

func noPeer(name string) error { return fmt.Errorf("there is no peer %.64q here", name) }
