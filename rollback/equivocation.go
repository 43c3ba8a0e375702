package rollback

import (
	"bytes"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
)

// sealedInput is an input that reached this peer in a frame before its player's
// own copy did.
type sealedInput struct {
	seq uint64
	timedInput
}

// contradicts reports whether an input, as its player gave it, cannot be the one
// that was sealed.
func (in timedInput) contradicts(sealed timedInput) bool {
	return in.tick > sealed.tick || !bytes.Equal(in.data, sealed.data)
}

// checkInputs compares sealed inputs with the copies that their players sent here.
func (s *Session) checkInputs(sealer *peer, d draft, before mark) {
	for _, in := range d.inputs {
		id := before.roster.seats[in.seat].peer
		from := s.streamOf(id)
		if from == nil {
			continue
		}
		sealed := timedInput{before.tick, in.data}
		direct, ok := from.get(in.seq)
		differs := ok && direct.contradicts(sealed)
		switch {
		case id == s.self && (differs || in.seq >= s.own.end()):
			s.accuse(sealer, before.tick)
		case differs:
			s.accuse(s.find(id), before.tick)
		case !ok && id != s.self && !s.followsLog():
			p := s.find(id)
			p.unchecked = append(p.unchecked[max(len(p.unchecked)-maxUnchecked+1, 0):], sealedInput{in.seq, sealed})
		}
	}
}

// checkLateInput compares a player's own copy of an input that is sealed already.
func (s *Session) checkLateInput(p *peer, seq uint64, given timedInput) {
	for ; len(p.unchecked) > 0 && p.unchecked[0].seq <= seq; p.unchecked = p.unchecked[1:] {
		if sealed := p.unchecked[0]; sealed.seq == seq && given.contradicts(sealed.timedInput) {
			s.accuse(p, sealed.tick)
		}
	}
}

// accuse tells the game and the room. A sealer that is accused loses its role,
// which costs little even if the accusation is false.
func (s *Session) accuse(p *peer, tick int) {
	if p == s.leader() {
		s.distrust()
	}
	if s.awake < p.accuseAfter {
		return
	}
	p.accuseAfter = s.awake + s.config.Timeout
	s.emit(Equivocation{tick, p.id.Name, s.self.Name})
	s.broadcast(link.Urgent, wire.AppendString(wire.AppendCount([]byte{msgAccusation}, tick), p.id.Name))
}

func (s *Session) receiveAccusation(witness *peer, r *wire.Reader) {
	e := Equivocation{r.Count(maxTick), r.String(maxName), witness.id.Name}
	if r.Err() != nil || !s.ally(witness) {
		return
	}
	s.emit(e)
	if leader := s.leader(); leader != nil && leader.id.Name == e.Peer {
		s.distrust()
	}
}
