package baton

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

const (
	// bulkReserve is how many bytes of records are kept ready on a link. More
	// are made only as these drain, which spreads the work over frames.
	bulkReserve = 12 << 10
	// maxBatch is the bytes of distinct descriptions that end a batch early.
	maxBatch = 64 << 10
	// smallBatch is the most bytes of records that go in the urgent lane.
	smallBatch = 2 << 10
)

// describe spells the body for records. What a state says is left out, so that
// like bodies share one description.
func (o *Object) describe() error {
	if o.description != "" {
		return nil
	}
	body := o.body
	body.Name = ""
	if !o.static {
		body.Pos, body.Rot, body.Vel, body.Spin = Vec3{}, Quat{}, Vec3{}, Vec3{}
		body.Asleep, body.State, body.Data = false, 0, ""
	}
	description, err := body.MarshalJSON()
	if err = cmp.Or(err, within("the size of "+o.Name()+" in JSON", len(description), 0, packet.MaxBody)); err == nil {
		o.description = string(description)
	}
	return err
}

// spawn makes an object here that is born now.
func (s *Session) spawn(body Body) (*Object, error) {
	draft := Object{body: body, static: body.Static()}
	if err := draft.describe(); err != nil {
		return nil, err
	}
	// Later than any birth seen, so that it replaces an earlier bearer of the name.
	o, err := s.create(body, packet.Birth{Time: max(s.Time(), s.world.lastBirth.Time+1), Spawner: s.self, Seal: packet.SealOf(draft.description)})
	if o != nil {
		o.description, o.scrutiny.arrivedAt = draft.description, s.uptime
	}
	return o, err
}

func (p *peer) sendRecord(o *Object) {
	if st := p.stream(o); !st.recordDue {
		st.recordDue, p.records = true, append(p.records, o)
	}
}

func (s *Session) answerWant(p *peer, want packet.Want) {
	for _, id := range want {
		if o := s.world.byID[id]; o != nil {
			p.sendRecord(o)
		} else if s.world.buried(id) {
			p.obituaries = append(p.obituaries, id)
		}
	}
}

// sendNews queues the despawns and the records that a peer is due.
func (s *Session) sendNews(p *peer) {
	for ids := range slices.Chunk(p.obituaries, packet.MaxIDs) {
		p.tell(packet.Buried(ids))
	}
	p.obituaries = p.obituaries[:0]

	if len(p.records) > 0 && p.link.Backlog(link.Bulk) < bulkReserve {
		lane, message := link.Bulk, packet.Encode(s.nextBatch(p))
		if p.streaming && len(message) <= smallBatch && !p.congested() {
			lane = link.Urgent
		}
		p.queue(lane, message)
	}
	if len(p.records) == 0 && p.fetch.Round != 0 {
		s.finishFetch(p)
	}
}

func (s *Session) nextBatch(p *peer) packet.Records {
	var batch packet.Records
	seen, size := map[string]bool{}, 0
	for len(p.records) > 0 && len(batch) < packet.MaxRecords && size < maxBatch {
		o := p.records[0]
		if p.records = p.records[1:]; o.gone || o.describe() != nil {
			continue
		}
		if !seen[o.description] {
			seen[o.description], size = true, size+len(o.description)
		}
		batch = append(batch, s.recordFor(p, o))
	}
	slices.SortFunc(batch, func(a, b packet.Record) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return batch
}

func (s *Session) recordFor(p *peer, o *Object) packet.Record {
	record := packet.Record{Name: o.Name(), Birth: o.birth, Body: o.description, Claim: o.claim}
	st := p.stream(o)
	if st.recordDue = false; o.static {
		return record
	}
	record.State = o.latest()
	if s.standing.alone {
		record.Claim = s.register.Settled(o.id)
	} else if o.mine && !record.State.Awake && record.State.State == o.published {
		st.recorded = o.version
	}
	return record
}

func (s *Session) takeRecords(p *peer, records packet.Records) {
	bodies := map[string]Body{}
	for i := range records {
		record := &records[i]
		id := record.Birth.ID(record.Name)
		record.State.Tag = record.Claim.Tag(id)
		s.confine(&record.State)
		if o := s.world.byID[id]; o != nil {
			s.admitClaim(p, o, record.Claim, &record.State)
			if !o.static && o.claim == record.Claim && o.claim.Owner == p.id {
				s.hear(o, record.State)
			} else if o.mine {
				s.takeLegacy(p, o, record.State)
			}
			if record.Claim.Owner == p.id && record.Claim.Beats(o.claim) {
				p.early.keep(record.State, s.uptime) // the claim is in doubt, and this state will not come again
			}
			continue
		}
		if s.world.buried(id) {
			p.obituaries = append(p.obituaries, id)
			continue
		}
		if record.Body = s.trueDescription(record); !s.admitRecord(p, record) {
			continue
		}
		body, parsed := bodies[record.Body]
		var err error
		if !parsed {
			if body, err = scene.ParseBody([]byte(record.Body)); err == nil {
				bodies[record.Body] = body
			}
		}
		if err == nil {
			err = s.takeRecord(p, record, body)
		}
		if err != nil {
			err = fmt.Errorf("cannot add %q from %s: %w", record.Name, p.Name, err)
			s.emit(Event{Kind: Problem, Peer: p.Name, Object: record.Name, Err: err})
		}
	}
}

func (s *Session) takeRecord(p *peer, record *packet.Record, body Body) error {
	body.Name = record.Name
	if body.Name == "" || body.Static() != (record.Claim.Owner == 0) {
		return packet.ErrMalformed
	}
	if s.orphaned(&body, record.Claim) || !s.freeName(record) {
		return nil
	}
	if state := &record.State; !body.Static() {
		motion := s.rules.Format.Restore(state.Motion)
		if checkMotion(motion) == nil {
			body.Pos, body.Rot, body.Vel, body.Spin = motion.Pos, motion.Rot, motion.Vel, motion.Spin
		}
		body.Asleep = !state.Awake && !body.NoSleep
	}
	o, err := s.create(body, record.Birth)
	if o == nil {
		return err
	}
	o.description = record.Body
	s.noteArrival(p, o)
	s.emit(Event{Kind: Spawned, Object: o.Name()})
	if early := s.early.take(o.id); !o.static {
		s.hear(o, record.State)
		s.merge(o, record.Claim, nil)
		if early != nil && s.roster.known[early.from] != nil {
			s.admitClaim(s.roster.known[early.from], o, early.Claim.Claim, &early.State)
		}
	}
	return err
}

// freeName settles a clash of names in favour of the later birth, as every peer
// does, and reports whether the record won.
func (s *Session) freeName(record *packet.Record) bool {
	rival := s.world.byName[record.Name]
	if rival == nil {
		return true
	}
	if record.Birth.Compare(rival.birth) < 0 {
		s.world.dig(record.Birth.ID(record.Name))
		return false
	}
	s.bury(rival.id)
	if rival.birth.Spawner == s.self {
		other := s.nameOf(record.Birth.Spawner)
		err := fmt.Errorf("%q was replaced: %w by %s", record.Name, ErrNameTaken, cmp.Or(other, "another peer"))
		s.emit(Event{Kind: Problem, Object: record.Name, Peer: other, Err: err})
	}
	return true
}
