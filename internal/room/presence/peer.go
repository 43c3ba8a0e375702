package presence

import (
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/transport"
)

const (
	// maxUrgentBacklog is the unacked bytes beyond which the game's messages are
	// refused, so that the session's own still fit.
	maxUrgentBacklog = 256 << 10
	// maxTimelyBacklog takes about a beat to send, on a link that does other work too.
	maxTimelyBacklog = 4 << 10
)

// Peer is what is known of another peer. It outlasts an absence.
type Peer struct {
	transport.Peer
	ID   authority.PeerID
	Link *link.Link // nil while it is absent
	Way

	// As it last said.
	Room   uint32
	Status packet.Status
	flags  packet.Flags

	Announced bool // the game has been told that it is here
	Quit      bool // it said goodbye
	Refused   bool // it cannot be played with, and the game has been told
	lapsed    bool // it has counted as absent since it was last heard

	// Departures counts the times that it has left.
	Departures int
	// Withheld is the bytes of the game's messages that have yet to be queued on its link.
	Withheld int
	// ContactAt is when it last showed that it hears this peer.
	ContactAt clock.Uptime
	// ProbedAt is when it last said that it misses somebody.
	ProbedAt clock.Uptime
	// Until WatchedUntil this peer keeps a link to it, to see for itself whether it cheats.
	WatchedUntil clock.Uptime
	linkedAt     clock.Uptime
	// Until outlivedUntil it is told that this peer had company while it was gone.
	outlivedUntil clock.Uptime
	lastText      uint64
	records       []any // of each PerPeer

	conversation
}

// conversation is what two peers have told each other. A reset of their link
// starts it again.
type conversation struct {
	Welcome packet.Welcome
	Digest  uint32 // of its register
	// Newcomer says that one of the two was still joining, so they have no past to compare.
	Newcomer  bool
	Greeted   bool // its status has come
	Streaming bool // both are ready in one room, so snapshots flow
	Younger   bool // it is in a younger room, and should be told
	Broken    bool // the conversation must start again

	newestSeq   uint64
	asked       []authority.PeerID // whom it has asked about since the last packet
	prompt      bool               // a packet should go without waiting for the heartbeat
	promptAt    clock.Uptime
	blocked     blocked
	linkRecords []any // of each PerLink
}

// Tell sends a message that must arrive, and soon.
func (p *Peer) Tell(message packet.Message) { p.Queue(link.Urgent, packet.Encode(message)) }

// Queue sends an encoded message in a lane.
func (p *Peer) Queue(lane link.Lane, message []byte) {
	p.Wake()
	if err := p.Link.Queue(lane, message); err != nil {
		p.Broken = true
	}
}

// Congested reports whether messages that can wait should.
func (p *Peer) Congested() bool { return p.Link.Backlog(link.Urgent) > maxUrgentBacklog }

// Lagging reports whether a message about the present would be out of date when it arrived.
func (p *Peer) Lagging() bool {
	bytesASecond := p.Link.Stats().Rate / 8
	return p.Link.Backlog(link.Urgent) > min(maxTimelyBacklog, bytesASecond/2)
}

// Busy reports whether the game's messages should be refused.
func (p *Peer) Busy() bool { return p.Withheld+p.Link.Backlog(link.Urgent) > maxUrgentBacklog }

// AckTimeout returns how long an ack can take.
func (p *Peer) AckTimeout() time.Duration {
	if p.Paced() {
		return p.Link.AckTimeout() + Beat/2
	}
	return p.Link.AckTimeout()
}

// TakeHeader notes what a packet says of its sender, unless a later one has come.
func (p *Peer) TakeHeader(seq uint64, in *packet.Packet) {
	if seq > p.newestSeq {
		p.newestSeq, p.Room, p.flags = seq, in.Room, in.Flags
	}
}

// Finished reports whether a peer has said goodbye, and left no win of loot untold.
func (p *Peer) Finished() bool { return p.Quit && p.flags&packet.Unfinished != packet.Unfinished }

// TakeStatus notes how a peer describes itself.
func (p *Peer) TakeStatus(status packet.Status) {
	p.Status, p.Greeted, p.Newcomer = status, true, p.Newcomer || !status.Ready
}

// PerPeer holds what one part keeps about each peer, for as long as the peer is
// remembered. A record starts as the zero T.
type PerPeer[T any] struct{ key int }

// PerLink is like PerPeer, but a record is dropped when the link is reset or lost.
type PerLink[T any] struct{ key int }

// NewPerPeer returns a table for a roster's peers.
func NewPerPeer[T any](r *Roster) PerPeer[T] { return PerPeer[T]{r.newKey()} }

// NewPerLink returns a table for a roster's links.
func NewPerLink[T any](r *Roster) PerLink[T] { return PerLink[T]{r.newKey()} }

// Of returns a peer's record.
func (t PerPeer[T]) Of(p *Peer) *T { return recordIn[T](&p.records, t.key) }

// Of returns the record of the link to a peer.
func (t PerLink[T]) Of(p *Peer) *T { return recordIn[T](&p.linkRecords, t.key) }

func recordIn[T any](records *[]any, key int) *T {
	for len(*records) <= key {
		*records = append(*records, nil)
	}
	if (*records)[key] == nil {
		(*records)[key] = new(T)
	}
	return (*records)[key].(*T)
}
