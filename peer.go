package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/transport"
)

// maxUrgentBacklog is the unacked bytes beyond which the game's messages are
// refused, so that the session's own still fit.
const maxUrgentBacklog = 256 << 10

// roster is every other peer that this one has met.
type roster struct {
	members    []*peer // those that the transport reaches
	absent     []*peer // the others, longest gone first
	known      map[authority.PeerID]*peer
	generation uint64
}

// peer is what is known of another peer. It outlasts an absence.
type peer struct {
	transport.Peer
	id        authority.PeerID
	playout   *jitter.Playout
	announced bool // the game has been told that it is here
	quit      bool // it said goodbye
	lapsed    bool // it has counted as absent since it was last heard
	refused   bool // it speaks another version, and the game has been told

	room      uint32
	status    packet.Status
	flags     packet.Flags
	contactAt time.Duration // uptime; when it last showed that it hears this peer
	linkedAt  time.Duration
	// Until outlivedUntil it is told that this peer had company while it was gone.
	outlivedUntil time.Duration
	lastText      uint64
	conduct       conduct

	link *link.Link // nil while it is absent
	conversation
}

// conversation is what two peers have told each other. A reset of their link
// starts it again.
type conversation struct {
	newestSeq uint64
	welcome   packet.Welcome
	area      area
	focus     Vec3

	// What it has been told.
	toldWelcome  packet.Welcome
	toldStatus   packet.Status
	toldInterest uint64
	toldVerdicts int
	// newcomer says that one of the two was still joining, so they have no past to compare.
	newcomer  bool
	greeted   bool // its status has come
	streaming bool
	elder     bool // it is in a younger room, and should be told
	broken    bool // a message could not be queued

	streams    []stream  // by BodyID
	pending    []*Object // with a state to send
	claims     []*Object // with a claim to send
	records    []*Object // to be introduced
	obituaries []authority.ObjectID
	fetch      packet.Fetch // being answered, unless its Round is zero
	inFlight   []sentPacket

	encoder      *compress.Encoder
	decoder      *compress.Decoder
	early        earlyStates
	nextSnapshot time.Duration

	asked    []authority.PeerID // whom it has asked about since the last packet
	prompt   bool               // a packet should go without waiting for the heartbeat
	promptAt time.Duration
	repair   repair
}

func newRoster() roster { return roster{known: map[authority.PeerID]*peer{}} }

// member returns a peer that the transport reaches, or nil.
func (r *roster) member(id authority.PeerID) *peer {
	if p := r.known[id]; p != nil && p.link != nil {
		return p
	}
	return nil
}

// present reports whether another peer is in the room, as far as this one knows.
func (s *Session) present(id authority.PeerID) bool {
	p := s.roster.member(id)
	return p != nil && !p.lapsed
}

func (s *Session) nameOf(id authority.PeerID) string {
	if id == s.self {
		return s.Name()
	}
	if p := s.roster.known[id]; p != nil {
		return p.Name
	}
	return ""
}

// inRoom reports whether a peer plays in the same room as this one.
func (s *Session) inRoom(p *peer) bool { return p.room == s.room && p.status.Ready }

func (s *Session) admit(who transport.Peer) {
	r, id := &s.roster, authority.PeerID(who.Instance)
	p := r.known[id]
	switch {
	case id == s.self, id == 0, p != nil && (p.quit || p.link != nil), len(r.members) == maxPeers, s.removed(who.Name):
		return
	case p == nil:
		p = &peer{Peer: who, id: id, playout: s.newPlayout(), contactAt: never}
		r.known[id] = p
	}
	r.members, r.absent = append(r.members, p), without(r.absent, p)
	s.relink(p)
	for len(r.known) > maxPeers || len(r.absent) > keptAbsent && s.uptime-r.absent[0].contactAt > time.Minute {
		delete(r.known, r.absent[0].id)
		r.absent = slices.Delete(r.absent, 0, 1)
	}
}

func (s *Session) dismiss(p *peer) {
	r := &s.roster
	r.members, r.absent = without(r.members, p), append(r.absent, p)
	p.link, p.conversation, p.playout = nil, conversation{}, s.newPlayout()
	s.joining.lose(p)
	s.hosting.urgent = true
	if p.announced {
		p.announced = false
		s.emit(Event{Kind: Left, Peer: p.Name})
	}
}

// relink starts afresh with a peer, and makes it do the same.
func (s *Session) relink(p *peer) {
	var unacked []link.Message
	if p.link != nil {
		unacked = p.link.Unacked()
	}
	s.roster.generation++
	p.linkedAt = s.uptime
	p.link = link.New(s.now, link.Config{Mode: link.State, Generation: s.roster.generation, Budget: s.config.Budget * 1000})
	s.restart(p, unacked)
}

// restart begins a new conversation. The game's messages carry over; all else
// is state, which the two compare anew.
func (s *Session) restart(p *peer, unacked []link.Message) {
	p.conversation = conversation{newcomer: !s.ready}
	s.joining.lose(p)
	for _, m := range unacked {
		if message, err := packet.Decode(m.Data); err == nil {
			if text, ok := message.(packet.Text); ok {
				p.tell(text)
			}
		}
	}
}

// tell sends a message that must arrive, and soon.
func (p *peer) tell(message packet.Message) { p.queue(link.Urgent, packet.Encode(message)) }

func (p *peer) queue(lane link.Lane, message []byte) {
	if p.link.Queue(lane, message) != nil {
		p.broken = true
	}
}

func (p *peer) congested() bool { return p.link.Backlog(link.Urgent) > maxUrgentBacklog }

func (p *peer) stream(o *Object) *stream {
	p.streams = grown(p.streams, o.slot)
	return &p.streams[o.slot]
}

// forget frees an object's slot. The lists drop it when they are next read.
func (p *peer) forget(o *Object) {
	if int(o.slot) < len(p.streams) {
		p.streams[o.slot] = stream{}
	}
	if p.encoder != nil {
		p.encoder.Forget(uint16(o.slot))
	}
}
