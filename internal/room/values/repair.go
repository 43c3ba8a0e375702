package values

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// An author sends its writes to everybody. What a crash or a split keeps from
// some is made good by comparing with a few partners: first checksums, then the
// hashes in the buckets that differ. Only a change starts a comparison.

// extent is how much of a register is to be sent.
type extent uint8

const (
	ownShare extent = iota + 1
	whole
)

// exchange is what this peer has told another, and has yet to.
type exchange struct {
	order  []packet.Key
	due    map[packet.Key]extent
	told   packet.Checksums
	toldAt clock.Uptime
}

func (x *exchange) queue(e *entry, part extent) {
	if x.due == nil {
		x.due = map[packet.Key]extent{}
	}
	queued := x.due[e.Key]
	if queued == 0 {
		if len(x.order) >= MaxValues+maxObjectRegisters+maxTombstones {
			return // a comparison will find it
		}
		x.order = append(x.order, e.Key)
	}
	x.due[e.Key] = max(queued, part)
}

// Pending reports whether writes are waiting to go to a peer.
func (s *Store) Pending(p *presence.Peer) bool { return len(s.room.order)+len(s.links.Of(p).order) > 0 }

// Flush sends a peer the writes that it is due, as far as its link keeps up.
func (s *Store) Flush(p *presence.Peer) {
	x := s.links.Of(p)
	for len(x.order) > 0 && p.Link.Backlog(link.Urgent) < maxBacklog {
		p.Tell(s.nextBatch(x))
	}
}

// Post broadcasts this peer's next writes in a sparse room. Those within a beat of the
// last post wait, and so replace each other. It reports whether more are due.
func (s *Store) Post(pressing bool) (more bool) {
	if len(s.room.order) == 0 || !pressing && s.clock.Before(s.postAt) {
		return false
	}
	s.news.Post(s.nextBatch(&s.room))
	if len(s.room.order) == 0 {
		s.postAt = s.clock.In(presence.Beat)
	}
	return len(s.room.order) > 0
}

func (s *Store) nextBatch(x *exchange) (batch packet.Registers) {
	for size := 0; len(x.order) > 0 && size < batchSize; x.order = x.order[1:] {
		key := x.order[0]
		r := s.register(key)
		if share, ok := s.ownShare(&r); ok && x.due[key] == ownShare {
			r = packet.Register{Key: key, Shares: []packet.Share{share}}
		}
		delete(x.due, key)
		batch, size = append(batch, r), size+sizeOf(&r)
	}
	return batch
}

// SendAll queues the store for a newcomer, ahead of the objects that it waits for.
func (s *Store) SendAll(p *presence.Peer) {
	var all packet.Registers
	for e := range s.live() {
		if !e.absent || e.Player == p.Name {
			all = append(all, e.Register)
		}
	}
	for t, n := s.tombstones.Back(), 0; t != nil && n < newcomerTombstones; t, n = t.Prev(), n+1 {
		all = append(all, t.Value.(*entry).Register)
	}
	for batch := range slices.Chunk(all, 32) {
		p.Queue(link.Bulk, packet.Encode(batch))
	}
}

// Take takes a message about registers.
func (s *Store) Take(p *presence.Peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Registers:
		for i := range m {
			s.takeRegister(p, &m[i])
		}
	case packet.Checksums:
		for bucket := range m {
			if m[bucket] != s.checksums[bucket] {
				s.sendInventory(p, bucket, false)
			}
		}
	case packet.Inventory:
		s.takeInventory(p, m)
	}
}

// PassOn has a hub pass on the registers in a message that are new to it.
func (s *Store) PassOn(from *presence.Peer, message packet.Message) {
	registers, _ := message.(packet.Registers)
	fresh := slices.DeleteFunc(slices.Clone(registers), func(r packet.Register) bool {
		had := s.register(r.Key)
		next := merged(had, r)
		return next.Write == had.Write && slices.Equal(next.Shares, had.Shares)
	})
	if len(fresh) > 0 {
		s.news.PassOn(from, fresh)
	}
}

func (s *Store) takeRegister(p *presence.Peer, r *packet.Register) {
	if !wellFormed(r) || s.expired(r) {
		return
	}
	// Comparisons leave tombstones out, so a stale value is answered with one.
	e, err := s.merge(*r, p.ID, mergeSlack)
	if err == nil && e.value == "" && valueOf(r) != "" {
		s.links.Of(p).queue(e, whole)
	}
}

func (s *Store) sendInventory(p *presence.Peer, bucket int, final bool) {
	if p.Congested() {
		s.links.Of(p).told[bucket] = ^s.checksums[bucket] // compare again later
		return
	}
	inventory := packet.Inventory{Bucket: bucket, Final: final}
	for _, e := range s.buckets[bucket] {
		if !e.absent && len(inventory.Hashes) < packet.MaxInventory {
			inventory.Hashes = append(inventory.Hashes, e.hash)
		}
	}
	p.Tell(inventory)
}

func (s *Store) takeInventory(p *presence.Peer, theirs packet.Inventory) {
	slices.Sort(theirs.Hashes)
	common := 0
	for _, e := range s.buckets[theirs.Bucket] {
		if _, found := slices.BinarySearch(theirs.Hashes, e.hash); found {
			common++
		} else if !e.absent {
			s.links.Of(p).queue(e, whole)
		}
	}
	if common < len(theirs.Hashes) && !theirs.Final {
		s.sendInventory(p, theirs.Bucket, true)
	}
}

// Tend drops what belongs to nobody any more, and starts the comparisons that are due.
func (s *Store) Tend() {
	if len(s.entries) == 0 || s.clock.Since(s.sweptAt) < compareEvery {
		return
	}
	s.sweptAt = s.clock.Now()
	s.sweep()
	// In a sparse room that is busy, writes are always on their way, and would all be sent twice.
	busy := s.roster.Sparse && s.checksums != s.swept
	s.swept = s.checksums
	for _, p := range s.partners() {
		x := s.links.Of(p)
		if busy && (p.Lagging() || s.roster.Steady()) && s.clock.Since(x.toldAt) < busyCompareEvery {
			continue
		}
		if x.told != s.checksums && len(x.order) == 0 && !p.Congested() {
			x.told, x.toldAt = s.checksums, s.clock.Now()
			p.Tell(x.told)
		}
	}
}

// partners returns the peers to compare with: those 1, 3, 9 and so on places
// ahead in the ring of IDs, so that news crosses a large room in a few rounds. On a
// backbone, the ring is the hubs, and each also compares with its clients.
func (s *Store) partners() (partners []*presence.Peer) {
	var ring []*presence.Peer
	for _, p := range s.roster.Members() {
		switch {
		case !s.roster.Playing(p):
		case p == s.roster.Uplink, p.Tie == presence.Client:
			partners = append(partners, p)
		case p.Tie == presence.Fellow, p.Direct && !p.Routed:
			ring = append(ring, p)
		}
	}
	slices.SortFunc(ring, func(a, b *presence.Peer) int { return cmp.Compare(a.ID-s.roster.Self, b.ID-s.roster.Self) })
	for ahead := 1; ahead <= len(ring); ahead *= 3 {
		partners = append(partners, ring[ahead-1])
	}
	return partners
}
