package baton

import (
	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
)

// Liar makes a session say what an honest one would not. Its methods tell one
// peer, or all if to is empty.
type Liar struct{ S *Session }

// ID returns a peer's identity.
func (l Liar) ID(name string) authority.PeerID {
	for _, p := range l.S.roster.members {
		if p.Name == name {
			return p.id
		}
	}
	return l.S.self
}

// Of returns an object's identity and the claim on it.
func (l Liar) Of(object string) (authority.ObjectID, authority.Claim) {
	return l.S.Object(object).id, l.S.Object(object).claim
}

// Welcome returns the true description of the room.
func (l Liar) Welcome() packet.Welcome { return l.S.welcome() }

// SetRules changes the rules that it plays by, and tells newcomers.
func (l Liar) SetRules(rules Rules) { l.S.rules.Conduct = packet.Conduct(rules) }

// Stamp returns a state as of the present tick.
func (l Liar) Stamp(motion Motion) packet.Stamped {
	motion.Rot = motion.Rot.Normalize()
	quantised, _ := l.S.rules.Format.Quantise(motion)
	return packet.Stamped{State: compress.State{Motion: quantised, Awake: true}, Tick: l.S.tick}
}

func (l Liar) each(to string, do func(p *peer)) {
	for _, p := range l.S.roster.members {
		if to == "" || p.Name == to {
			do(p)
		}
	}
}

// Tell sends a message.
func (l Liar) Tell(to string, message packet.Message) { l.TellBytes(to, packet.Encode(message)) }

// TellBytes sends anything as a message.
func (l Liar) TellBytes(to string, message []byte) {
	l.each(to, func(p *peer) { _ = p.link.Queue(link.Urgent, message) })
}

// Packet sends a packet with true headings, unless edit changes them, and then
// the bytes that edit returns.
func (l Liar) Packet(to string, edit func(out *packet.Packet) (snapshot []byte)) {
	s := l.S
	l.each(to, func(p *peer) {
		out := packet.Packet{Flags: s.flagsFor(p), Room: s.room, Clock: s.frame, Tick: uint16(s.tick), Digest: s.register.Digest()}
		snapshot := edit(&out)
		payload, _ := out.Append(nil, packet.Ends{Sender: s.self, Receiver: p.id}, 500)
		s.net.Send(p.Peer, p.link.Pack(s.now, append(payload, snapshot[:min(len(snapshot), 500)]...)))
	})
}

// Claim sends a claim, and a state for its owner to start from.
func (l Liar) Claim(to, object string, claim authority.Claim, motion Motion) {
	l.Packet(to, func(out *packet.Packet) []byte {
		out.Claims = []packet.Claim{{Object: l.S.Object(object).id, Claim: claim, State: l.Stamp(motion)}}
		return nil
	})
}

// Snapshot sends a state of an object under a claim.
func (l Liar) Snapshot(to, object string, claim authority.Claim, state packet.Stamped) {
	o := l.S.Object(object)
	state.Tag = claim.Tag(o.id)
	l.each(to, func(p *peer) {
		l.Packet(p.Name, func(*packet.Packet) []byte {
			if p.encoder == nil {
				return nil
			}
			snapshot, _, _ := p.encoder.Encode(nil, p.link.NextSeq(), l.S.tick, 400, []compress.Entry{{Slot: uint16(o.slot), State: &state.State}})
			return snapshot
		})
	})
}

// Seize takes hold of an object, whatever stands in the way.
func (l Liar) Seize(object string) {
	o := l.S.Object(object)
	l.S.propose(o, o.claim.Seize(l.S.self, authority.Held))
}

// Footprint counts the entries in everything that other peers can make a session keep,
// apart from graves and free slots, which have limits of their own.
func (s *Session) Footprint() int {
	c := &s.police
	n := len(s.world.byTag) + len(s.world.jointsTo) + len(s.early.list) + len(s.events) + len(s.standing.vouched) +
		len(c.doubted) + len(c.due) + len(c.verdicts) + len(c.reclaims) + len(s.simulator.followed)
	for _, p := range s.roster.members {
		n += len(p.early) + len(p.pending) + len(p.claims) + len(p.records) + len(p.obituaries) + len(p.inFlight) + len(p.asked) + len(p.conduct.hands)
	}
	return n
}

// Setting returns the gravity and the like that it tells newcomers.
func (l Liar) Setting() *packet.Setting { return &l.S.setting }

// Describe changes the body that it tells newcomers an object has.
func (l Liar) Describe(object, body string) { l.S.Object(object).description = body }

// SetPositionStep changes the precision that it tells newcomers the room has.
func (l Liar) SetPositionStep(step float64) { l.S.rules.Format.PositionStep = step }

// Forget drops an object without a word, so that newcomers do not get it.
func (l Liar) Forget(object string) { l.S.discard(l.S.Object(object)) }
