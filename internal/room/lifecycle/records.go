package lifecycle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// maxWaiting is how many batches a newcomer keeps. Beyond it, the oldest is taken at once.
const maxWaiting = 16

// batch is records that one peer has sent.
type batch struct {
	from    *presence.Peer
	records packet.Records
}

// TakeRecords creates the objects that a peer introduces, or brings them up to
// date. A peer that is not ready leaves that to [Lifecycle.TakeWaiting].
func (l *Lifecycle) TakeRecords(p *presence.Peer, records packet.Records) {
	if l.roster.Ready {
		l.take(p, records)
		return
	}
	l.waiting = append(l.waiting, batch{p, records})
	if len(l.waiting) > maxWaiting {
		l.takeOldest(packet.MaxRecords)
	}
}

// TakeHearsay takes what a hub says that a peer has spawned or despawned, and reports
// whether the message was that. It is no word of the peer's on an object that is here
// already, except that a far one's data is the hubs' word anyway.
func (l *Lifecycle) TakeHearsay(p *presence.Peer, message packet.Message) bool {
	switch m := message.(type) {
	case packet.Records:
		for i := range m {
			m[i].Hearsay = true
		}
		l.TakeRecords(p, m)
	case packet.Despawns:
		if p.Far {
			l.TakeDespawns(p, m)
		}
		for _, last := range m.Objects {
			l.TakeDespawn(last.Object)
		}
	default:
		return false
	}
	return true
}

// TakeWaiting takes at most so many of a newcomer's records.
func (l *Lifecycle) TakeWaiting(most int) {
	for left := most; left > 0 && l.Waiting(); {
		left -= l.takeOldest(left)
	}
}

// Waiting reports whether any records have yet to be taken.
func (l *Lifecycle) Waiting() bool { return len(l.waiting) > 0 }

func (l *Lifecycle) takeOldest(most int) (taken int) {
	oldest := &l.waiting[0]
	taken = min(most, len(oldest.records))
	l.take(oldest.from, oldest.records[:taken])
	oldest.records = oldest.records[taken:]
	if len(oldest.records) == 0 {
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
	return taken
}

func (l *Lifecycle) take(p *presence.Peer, records packet.Records) {
	bodies := map[string]scene.Body{} // many records share a description
	for i := range records {
		record := &records[i]
		id := record.Birth.ID(record.Name)
		record.State.Tag = record.Claim.Tag(id)
		record.State = l.referee.Confine(record.State)
		o, despawned := l.world.ByID(id), l.world.Despawned(id)
		switch {
		case record.Hearsay && (o != nil || despawned):
		case o != nil:
			l.update(p, o, record)
		case despawned:
			l.spread.SendDespawn(p, id)
		default:
			if err := l.arrive(p, record, bodies); err != nil && record.Hearsay {
				err = fmt.Errorf("cannot add %q, which came through a hub: %w", record.Name, err)
				l.events.Add(event.Event{Kind: event.Problem, Object: record.Name, Err: err})
			} else if err != nil {
				err = fmt.Errorf("cannot add %q from %s: %w", record.Name, p.Name, err)
				l.events.Add(event.Event{Kind: event.Problem, Peer: p.Name, Object: record.Name, Err: err})
			}
		}
	}
}

// update takes the record of an object that is here already.
func (l *Lifecycle) update(p *presence.Peer, o *world.Object, record *packet.Record) {
	l.referee.TakeClaim(p, o, record.Claim, record.State)
	if !o.Static && o.Claim == record.Claim && o.Claim.Owner == p.ID {
		l.referee.TakeState(o, record.State)
	} else if o.Mine {
		l.referee.TakeHandoff(p, o, record.State)
	}
	if record.Claim.Owner == p.ID && record.Claim.Beats(o.Claim) {
		l.streams.KeepEarly(p, record.State) // the claim is in doubt, and this state will not come again
	}
}

func (l *Lifecycle) arrive(p *presence.Peer, record *packet.Record, bodies map[string]scene.Body) error {
	record.Body = l.world.Levels.Expand(record.Body)
	record.Body = l.referee.TrueDescription(record)
	allowed := l.referee.ChargeRecord(p, record)
	if !allowed {
		return nil
	}
	body, err := l.bodyOf(record, bodies)
	if err != nil || l.owners.Abandoned(&body, record.Claim) {
		return err
	}
	// Of two objects with one name, every peer keeps the later born.
	if rival := l.world.ByName(record.Name); rival != nil && record.Birth.Compare(rival.Birth) < 0 {
		l.world.AddTombstone(record.Birth.ID(record.Name))
		return nil
	} else if rival != nil {
		l.replace(rival, record.Birth.Spawner)
	}

	o, err := l.create(body, record.Body, record.Birth)
	if o == nil {
		return err
	}
	l.referee.NoteSpawn(o, p)
	l.events.Add(event.Event{Kind: event.Spawned, Object: o.Name()})
	early := l.early.take(o.ID)
	if !o.Static {
		l.referee.TakeState(o, record.State)
		l.owners.Merge(o, record.Claim, nil)
		if early != nil {
			l.referee.TakeClaim(early.from, o, early.Claim.Claim, early.State)
			l.spread.Relay(early.from, &early.Claim)
		}
	}
	return err
}

// bodyOf returns a record's body, in the record's state.
func (l *Lifecycle) bodyOf(record *packet.Record, bodies map[string]scene.Body) (scene.Body, error) {
	body, parsed := bodies[record.Body]
	if !parsed {
		var err error
		if body, err = world.ParseDescription(record.Body); err != nil {
			return body, err
		}
		bodies[record.Body] = body
	}
	body.Name = record.Name
	if body.Name == "" || body.Static() != (record.Claim.Owner == 0) {
		return body, packet.ErrMalformed
	}
	if !body.Static() {
		if motion := l.world.Restore(&record.State.State); check.Motion(motion) == nil {
			body.Pos, body.Rot, body.Vel, body.Spin = motion.Pos, motion.Rot, motion.Vel, motion.Spin
		}
		body.Asleep = !record.State.Awake && !body.NoSleep
	}
	return body, nil
}

// replace removes an object whose name a later spawn has taken.
func (l *Lifecycle) replace(o *world.Object, by authority.PeerID) {
	l.TakeDespawn(o.ID)
	if o.Birth.Spawner == l.roster.Self {
		other := l.roster.NameOf(by)
		err := fmt.Errorf("%q was replaced: %w by %s", o.Name(), check.ErrNameTaken, cmp.Or(other, "another peer"))
		l.events.Add(event.Event{Kind: event.Problem, Object: o.Name(), Peer: other, Err: err})
	}
}
