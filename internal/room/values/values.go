// Package values is the room's replicated store: registers that any peer may
// write, and on which all come to agree.
//
// A register belongs to the room, to a player or to an object. The first two are
// the game's, and hold JSON. An object's are the session's own, and hold any bytes.
package values

import (
	"cmp"
	"container/list"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/broadcast"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// Store is this peer's copy of the registers.
type Store struct {
	clock  *clock.Clock
	world  *world.World
	roster *presence.Roster
	events *event.Queue
	news   *broadcast.Broadcast
	links  presence.PerLink[exchange]

	// room is what is to be posted, at postAt.
	room   exchange
	postAt clock.Uptime

	contents
	revision uint64
	sweptAt  clock.Uptime
	swept    packet.Checksums // as they were then
	scratch  []byte
}

type contents struct {
	entries    map[packet.Key]*entry
	buckets    [packet.Buckets][]*entry // those that have a value
	tombstones list.List                // the others, oldest first
	// byPlayer has the game's values. The room's are under the empty name.
	byPlayer  map[string]map[string]*entry
	checksums packet.Checksums
	// game and objects are what the two kinds of register take up.
	game, objects usage
	changed       []*entry // objects' registers that Changes has yet to report
	outcomes      []Outcome
}

type usage struct{ keys, bytes int }

type entry struct {
	packet.Register
	value     string // as it reads
	bucket    int
	hash      uint32
	tombstone *list.Element
	// While its player or object is absent, a register is left out of comparisons.
	// So peers can drop it at different times, and none brings it back.
	absent      bool
	absentSince clock.Uptime
	// reported is the object that Changes last reported it for.
	reported *world.Object
	pending  bool // it is in changed
}

// New returns an empty store.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, news *broadcast.Broadcast, events *event.Queue) *Store {
	s := &Store{clock: c, world: w, roster: roster, news: news, events: events, links: presence.NewPerLink[exchange](roster)}
	s.Clear()
	return s
}

// Clear empties the store of a peer that is not ready yet.
func (s *Store) Clear() {
	s.contents = contents{entries: map[packet.Key]*entry{}, byPlayer: map[string]map[string]*entry{}}
}

// Change is the present content of an object's register.
type Change struct {
	Object *world.Object
	Name   string
	Value  string // empty if it is deleted
	Author authority.PeerID
	// Time is when it was written, on the room clock.
	Time time.Duration
}

// Set writes an object's register, here at once and then everywhere. An empty value deletes it.
func (s *Store) Set(o *world.Object, name, value string) error {
	return s.write(packet.Key{Object: o.ID, Name: name}, value)
}

// Get returns an object's register. Its Value is empty if there is none.
func (s *Store) Get(o *world.Object, name string) Change {
	r := s.register(packet.Key{Object: o.ID, Name: name})
	return Change{o, name, r.Value, r.Author, r.Time}
}

// Changes returns the objects' registers that have changed since the last call,
// by this peer's writes too. One that comes before its object waits for it.
func (s *Store) Changes() (changes []Change) {
	s.changed = slices.DeleteFunc(s.changed, func(e *entry) bool {
		o, kept := s.world.ByID(e.Object), s.entries[e.Key] == e
		if o != nil && kept {
			e.reported, changes = o, append(changes, Change{o, e.Name, e.Value, e.Author, e.Time})
		}
		e.pending = o == nil && kept && e.value != ""
		return !e.pending
	})
	s.revision += uint64(len(changes))
	return changes
}

func (s *Store) register(key packet.Key) packet.Register {
	if e := s.entries[key]; e != nil {
		return e.Register
	}
	return packet.Register{Key: key}
}

// live yields the registers that have a value. The loop must not change the store.
func (s *Store) live() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, bucket := range &s.buckets {
			for _, e := range bucket {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (s *Store) write(key packet.Key, value string) error {
	if err := cmp.Or(checkName(key.Name), checkSize(key.Name, value)); err != nil {
		return err
	}
	r := s.register(key)
	r.Write = packet.Write{Time: max(s.clock.Room(), r.Time+1), Author: s.roster.Self, Value: value}
	r.Shares = overwritten(r.Shares)
	return s.publish(r, whole)
}

func checkName(name string) error {
	return check.Within("the size of the key", len(name), 1, packet.MaxKey)
}

func checkSize(name, value string) error {
	return check.Within("the size of the value of "+name, len(value), 0, packet.MaxValue)
}

// publish merges what this peer has written, and has it sent to the room.
func (s *Store) publish(r packet.Register, extent extent) error {
	e, err := s.merge(r, s.roster.Self, 1)
	if err == nil {
		s.announce(e, extent)
	}
	return err
}

func (s *Store) announce(e *entry, extent extent) {
	if s.news.InUse() {
		s.room.queue(e, extent)
		if e.Object != 0 {
			s.postAt = 0 // a seat or a joint changes what others simulate
		}
		return
	}
	for _, p := range s.roster.Members() {
		if p.Room == s.roster.Room {
			s.links.Of(p).queue(e, extent)
		}
	}
}

// merge takes in a register, unless the store would grow beyond slack times its limits.
func (s *Store) merge(r packet.Register, from authority.PeerID, slack int) (*entry, error) {
	e := s.entries[r.Key]
	if e == nil {
		s.scratch = r.Key.Append(s.scratch[:0])
		e = &entry{Register: packet.Register{Key: r.Key}, bucket: int(crc32.ChecksumIEEE(s.scratch) % packet.Buckets)}
	}
	next := *e
	next.Register = merged(e.Register, r)
	if next.Write == e.Write && slices.Equal(next.Shares, e.Shares) {
		return e, nil
	}
	next.value, next.hash = valueOf(&next.Register), s.hash(&next.Register)
	if err := s.checkRoom(e, &next, slack); err != nil {
		return nil, err
	}
	if next.Write != e.Write {
		from = next.Author
	}
	differs, replaced := next.value != e.value, e.Author
	s.remove(e)
	*e = next
	s.insert(e)
	switch {
	case isOutcome(e.Key):
		s.outcomes = append(s.outcomes, Outcome{e.Object, e.Value, e.Author, replaced})
	case e.Object != 0:
		s.noteChange(e)
	case differs:
		s.report(e, s.roster.NameOf(from))
	}
	return e, nil
}

func (s *Store) hash(r *packet.Register) uint32 {
	s.scratch = r.Append(s.scratch[:0])
	h := fnv.New64a()
	h.Write(s.scratch)
	return uint32(h.Sum64() * 0x9e3779b97f4a7c15 >> 32) // mixed, since checksums add these up
}

func (s *Store) checkRoom(old, next *entry, slack int) error {
	what, used, limit := "values", s.game, usage{MaxValues, MaxBytes}
	if old.Object != 0 {
		what, used, limit = "attachments, joints and recent takes", s.objects, usage{maxObjectRegisters, maxObjectBytes}
	}
	before, after := old.usage(), next.usage()
	switch {
	case after.keys > before.keys && used.keys >= slack*limit.keys:
		return fmt.Errorf("%w at %d %s: remove some before adding %q", check.ErrFull, limit.keys, what, old.Name)
	case after.bytes > before.bytes && used.bytes+after.bytes-before.bytes > slack*limit.bytes:
		return fmt.Errorf("%w at %d bytes of %s: remove some before writing %q", check.ErrFull, limit.bytes, what, old.Name)
	case len(next.Shares) > packet.MaxShares:
		return fmt.Errorf("%w: %d peers have added to %q within an hour", check.ErrFull, packet.MaxShares, old.Name)
	}
	return nil
}

func (e *entry) usage() usage {
	if e.value == "" {
		return usage{}
	}
	return usage{1, sizeOf(&e.Register)}
}

// sizeOf is about the bytes that a register takes in a message.
func sizeOf(r *packet.Register) int {
	return len(r.Player) + len(r.Name) + len(r.Value) + 24*(1+len(r.Shares))
}

func (s *Store) insert(e *entry) {
	s.entries[e.Key] = e
	if e.value != "" {
		s.buckets[e.bucket] = append(s.buckets[e.bucket], e)
		s.count(e, 1)
		s.index(e)
		return
	}
	e.tombstone, e.absent = s.tombstones.PushBack(e), false
	if s.tombstones.Len() > maxTombstones {
		s.remove(s.tombstones.Front().Value.(*entry))
	}
}

func (s *Store) remove(e *entry) {
	if s.entries[e.Key] != e {
		return
	}
	delete(s.entries, e.Key)
	if e.value == "" {
		s.tombstones.Remove(e.tombstone)
		return
	}
	i := slices.Index(s.buckets[e.bucket], e)
	s.buckets[e.bucket] = slices.Delete(s.buckets[e.bucket], i, i+1)
	s.count(e, -1)
	s.unindex(e)
}

// count adds a register to the totals, or with a sign of -1 takes it out.
func (s *Store) count(e *entry, sign int) {
	used := &s.game
	if e.Object != 0 {
		used = &s.objects
	}
	used.keys, used.bytes = used.keys+sign, used.bytes+sign*e.usage().bytes
	if !e.absent {
		s.checksums[e.bucket] += uint32(sign) * e.hash
	}
}

func (s *Store) noteChange(e *entry) {
	if !e.pending {
		e.pending, s.changed = true, append(s.changed, e)
	}
}

func (s *Store) report(e *entry, by string) {
	s.revision++
	s.events.Add(event.Event{Kind: event.ValueChanged, Peer: by, Player: e.Player, Key: e.Name, Data: bytesOf(e.value)})
}

func bytesOf(value string) json.RawMessage { return append(json.RawMessage(nil), value...) }

// sweep drops the registers whose object or player has gone.
func (s *Store) sweep() {
	players := map[string]bool{"": true, s.roster.Name: true}
	for _, p := range s.roster.Members() {
		players[p.Name] = players[p.Name] || s.roster.Present(p.ID)
	}
	var gone []*entry
	for e := range s.live() {
		if s.expired(&e.Register) {
			gone = append(gone, e)
			continue
		}
		if isOutcome(e.Key) {
			continue
		}
		o := s.world.ByID(e.Object)
		if absent := !players[e.Player] || e.Object != 0 && o == nil; absent != e.absent {
			s.count(e, -1)
			e.absent, e.absentSince = absent, s.clock.Now()
			s.count(e, 1)
		}
		if o != e.reported {
			s.noteChange(e) // an object that was dropped here may come back
		}
		if e.absent && s.clock.Since(e.absentSince) > keepAbsent {
			gone = append(gone, e)
		}
	}
	for _, e := range gone {
		s.remove(e)
		e.value = ""
		if e.Object == 0 {
			s.report(e, "")
		}
	}
}
