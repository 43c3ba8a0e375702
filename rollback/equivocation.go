package rollback

import (
	"bytes"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
)

// checkInputs compares sealed inputs with the copies that their players sent here.
func (s *Session) checkInputs(sealer *peer, d draft, before mark) {
	for _, in := range d.inputs {
		id := before.roster.seats[in.seat].peer
		from := s.streamOf(id)
		if from == nil {
			continue
		}
		direct, ok := from.get(in.seq)
		differs := ok && (direct.tick > before.tick || !bytes.Equal(direct.data, in.data))
		switch {
		case id == s.self && (differs || in.seq >= s.own.end()):
			s.accuse(sealer, before.tick)
		case differs:
			s.accuse(s.find(id), before.tick)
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
