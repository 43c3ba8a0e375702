// Package broadcast gets news to everybody in a sparse room at the price of a few links.
//
// News is what any peer may say in any case, as it does in a repair: records, despawns
// and registers. So it needs no seal. Its author sends it to the linked peers, and
// the hubs pass it on. Whoever misses some finds that out by comparing.
package broadcast

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

const (
	// A peer keeps its own news for as long as the hubs may take to deliver it, up to maxRecent bytes.
	recentFor, maxRecent = 3 * time.Second, 128 << 10
	// postRate is the bytes a second that a peer posts. What cannot wait may run up a debt of maxDebt.
	postRate, maxDebt = 16_000, time.Second
	// maxBacklog is the bytes that wait for one link, beyond which it gets no news.
	maxBacklog = 192 << 10
	// A hub passes on passRate bytes a second for one client, after a burst of passBurst.
	passRate, passBurst = 2 * postRate, 96 << 10
)

// Broadcast is this peer's news, and the others' that it passes on.
type Broadcast struct {
	clock  *clock.Clock
	roster *presence.Roster
	links  presence.PerLink[feed]
	mail   presence.PerPeer[mail]

	recent      []post
	recentBytes int
	posted      uint64 // counts the posts, of which recent has the last
	paidAt      clock.Uptime
}

type post struct {
	message []byte
	at      clock.Uptime
}

// feed is the news for one link.
type feed struct {
	told    uint64 // how many of this peer's posts
	passes  bool   // it was to pass them on
	waiting [][]byte
	bytes   int
	sentAt  clock.Uptime
	passed  audit.Allowance // for this peer
}

// New returns a Broadcast with no news.
func New(c *clock.Clock, roster *presence.Roster) *Broadcast {
	return &Broadcast{clock: c, roster: roster, links: presence.NewPerLink[feed](roster), mail: presence.NewPerPeer[mail](roster)}
}

// InUse reports whether news should be posted, and not sent to each peer.
func (b *Broadcast) InUse() bool { return b.roster.Sparse && b.roster.Ready }

// Open reports whether there is room for a post, which may be one that cannot wait.
func (b *Broadcast) Open(pressing bool) bool {
	if pressing {
		return b.paidAt <= b.clock.In(maxDebt)
	}
	return b.paidAt <= b.clock.Now()
}

// Post sends records, despawns or registers to everybody.
func (b *Broadcast) Post(message packet.Message) {
	encoded := packet.Encode(packet.News{Author: b.roster.Self, Message: message})
	b.recent, b.recentBytes, b.posted = append(b.recent, post{encoded, b.clock.Now()}), b.recentBytes+len(encoded), b.posted+1
	b.paidAt = max(b.paidAt, b.clock.Now()).Add(time.Duration(len(encoded)) * time.Second / postRate)
}

// Expire forgets the posts that the hubs have had time to deliver.
func (b *Broadcast) Expire() {
	for len(b.recent) > 0 && (b.recentBytes > maxRecent || b.clock.Since(b.recent[0].at) > recentFor) {
		b.recentBytes, b.recent[0], b.recent = b.recentBytes-len(b.recent[0].message), post{}, b.recent[1:]
	}
}

// passesOn reports whether a peer hands this one's news to others.
func (b *Broadcast) passesOn(p *presence.Peer) bool {
	return p == b.roster.Uplink || p.Tie == presence.Fellow
}

// CatchUp sends a peer the recent posts, which the hubs may not have brought it yet.
func (b *Broadcast) CatchUp(p *presence.Peer) {
	f := b.links.Of(p)
	if b.passesOn(p) && !f.passes {
		f.told = 0 // the last hub may have died with them
	}
	f.passes = b.passesOn(p)
	if p.Room != b.roster.Room {
		return
	}
	for _, post := range b.recent[len(b.recent)-int(min(b.posted-f.told, uint64(len(b.recent)))):] {
		if p.Link.Backlog(link.Urgent) < maxBacklog {
			p.Queue(link.Urgent, post.message)
		}
	}
	f.told = b.posted
}

// Flush sends a linked peer its news. Where a packet is dear, what follows other
// news within a beat waits for the next.
func (b *Broadcast) Flush(p *presence.Peer) {
	f := b.links.Of(p)
	pressing := b.roster.Leaving || p.BeatDue || b.clock.Since(f.sentAt) >= presence.Beat
	before := p.Link.Backlog(link.Urgent)
	if pressing || !p.Far {
		b.CatchUp(p)
	}
	if pressing {
		for _, message := range f.waiting {
			p.Queue(link.Urgent, message)
		}
		f.waiting, f.bytes = slices.Delete(f.waiting, 0, len(f.waiting)), 0
	}
	if pressing && p.Link.Backlog(link.Urgent) > before {
		f.sentAt = b.clock.Now()
	}
}

// Take follows up news that a peer sent, and passes it on if this peer is a hub. It
// reports whether the news is for the other parts.
func (b *Broadcast) Take(from *presence.Peer, news packet.News) bool {
	firstHand := news.Author == from.ID
	if from.Room != b.roster.Room || news.Author == b.roster.Self || !firstHand && !b.passesOn(from) {
		return false
	}
	if news.Hops < packet.MaxHops && (from.Tie == presence.Client || from.Tie == presence.Fellow) {
		news.Hops++
		b.passOn(from, news)
	}
	parcel, isParcel := news.Message.(packet.Parcel)
	if isParcel {
		b.keep(b.roster.Member(news.Author), parcel)
	}
	return !isParcel
}

// PassOn has a hub treat as news what a repair with a peer has brought it. Others
// will have missed that too.
func (b *Broadcast) PassOn(from *presence.Peer, message packet.Message) {
	b.passOn(from, packet.News{Author: from.ID, Hops: 1, Message: message})
}

func (b *Broadcast) passOn(from *presence.Peer, news packet.News) {
	encoded := packet.Encode(news)
	if from.Tie != presence.Fellow {
		allowed := b.links.Of(from).passed.Take(b.clock.Since(0), float64(len(encoded)), passRate, passBurst)
		if !allowed {
			return
		}
	}
	_, isParcel := news.Message.(packet.Parcel)
	for _, p := range b.roster.Members() {
		if !presence.Onward(from, p) || p.ID == news.Author {
			continue
		}
		if f := b.links.Of(p); isParcel {
			queueParcel(p, encoded)
		} else if f.bytes+p.Link.Backlog(link.Urgent) < maxBacklog && len(encoded) <= link.MaxUrgent {
			f.waiting, f.bytes = append(f.waiting, encoded), f.bytes+len(encoded)
		}
	}
}
