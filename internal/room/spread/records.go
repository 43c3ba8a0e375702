package spread

import (
	"cmp"
	"math"
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

const (
	// bulkReserve is how many bytes of records are kept ready on a link. More
	// are made only as these drain, which spreads the work over frames.
	bulkReserve = 12 << 10
	// maxBatch is the bytes of distinct descriptions that end a batch early.
	maxBatch = 64 << 10
	// smallBatch is the most bytes of records that go in the urgent lane.
	smallBatch = 2 << 10
	// A post has at most postedRecords, each with a description of at most smallBatch bytes.
	postedRecords = 24
	// maxPosted records, and as many despawns, wait to be posted. More go to each peer separately.
	maxPosted = 4096
	// largeBatch is the bytes above which a newcomer is told what is coming.
	largeBatch = 16 << 10
	// despawnsAtOnce go in one message.
	despawnsAtOnce = 128
	// recentDespawns of spawned objects are passed on to a newcomer, besides all of a scene's.
	recentDespawns = 1024
	// patchSize is the edge, in metres, of the patches in which a world is sent.
	// They pack better than rings would.
	patchSize = 32
)

// AnnounceObject sends the room the record of an object that was made here.
func (s *Spread) AnnounceObject(o *world.Object) {
	if s.news.InUse() && len(o.Description) <= smallBatch && len(s.room.records) < maxPosted {
		s.room.records = append(s.room.records, o)
		return
	}
	for _, p := range s.roster.Members() {
		if p.Room == s.roster.Room {
			s.SendRecord(p, o)
		}
	}
}

// SendRecord sends a peer all that it needs to create an object.
func (s *Spread) SendRecord(p *presence.Peer, o *world.Object) {
	out := s.links.Of(p)
	if t := out.objects.Of(o); !t.recordDue {
		t.recordDue, out.records = true, append(out.records, o)
		p.Wake()
	}
}

// AnnounceDespawn tells everybody that the game has despawned an object.
func (s *Spread) AnnounceDespawn(o *world.Object) {
	last := packet.Despawn{Object: o.ID, Word: o.Word, Data: o.Data}
	if s.news.InUse() && len(s.room.despawns) < maxPosted {
		s.room.despawns = append(s.room.despawns, last)
		return
	}
	for _, p := range s.roster.Members() {
		out := s.links.Of(p)
		out.despawns = append(out.despawns, last)
	}
}

// Post broadcasts the next despawns and the next records, and reports whether more wait.
func (s *Spread) Post() (more bool) {
	if len(s.room.despawns) > 0 {
		n := min(len(s.room.despawns), despawnsAtOnce)
		s.news.Post(packet.Despawns{Tick: s.clock.Tick(), Objects: s.room.despawns[:n]})
		s.room.despawns = slices.Delete(s.room.despawns, 0, n)
	}
	if len(s.room.records) > 0 {
		var batch packet.Records
		for _, o := range s.room.nextRecords(postedRecords) {
			batch = append(batch, s.recordOf(o, 0, nil))
		}
		if batch != nil {
			s.news.Post(batch)
		}
	}
	return len(s.room.despawns)+len(s.room.records) > 0
}

// SendDespawn tells a peer that an object is gone for good, which it may have missed.
func (s *Spread) SendDespawn(p *presence.Peer, id authority.ObjectID) {
	out := s.links.Of(p)
	out.tombstones = append(out.tombstones, id)
}

// AnswerWant sends the records that a peer asks for. One that would hold a guess is
// left out, as a snapshot is, since correcting it would look like a jump.
func (s *Spread) AnswerWant(p *presence.Peer, want packet.Want) {
	for _, id := range want {
		if o := s.world.ByID(id); o != nil && !s.clock.Before(o.GuessUntil) {
			s.SendRecord(p, o)
		} else if s.world.Despawned(id) {
			s.SendDespawn(p, id)
		}
	}
}

// AnswerFetch sends a share of the world, nearest first.
func (s *Spread) AnswerFetch(p *presence.Peer, fetch packet.Fetch) {
	owners := append(s.world.AppendOwners(nil), 0)
	var keys []int64 // a distance in millimetres, above a slot
	for _, owner := range owners {
		if slices.Contains(fetch.Owners, owner) == fetch.Others {
			continue
		}
		keys = slices.Grow(keys, s.world.CountOwnedBy(owner))
		for o := range s.world.OwnedBy(owner) {
			distance := patchOf(o.State.Pos).Dist(fetch.Near)
			if o.Static {
				distance -= patchSize + o.Reach // a floor is near wherever it is
			}
			keys = append(keys, int64(distance*1000)<<16|int64(o.Slot))
		}
	}
	slices.Sort(keys)

	out := s.links.Of(p)
	// SendRecord's test for repeats is slow, and only a repeated fetch needs it.
	repeated := len(out.records) > 0
	out.records, out.fetch = slices.Grow(out.records, len(keys)), fetch
	for _, key := range keys {
		if o := s.world.At(int(uint16(key))); repeated {
			s.SendRecord(p, o)
		} else {
			out.records = append(out.records, o)
		}
	}
}

// patchOf returns a point that stands for all those round it. It lies off centre,
// so that patches are seldom equally far from anywhere.
func patchOf(pos geom.Vec3) geom.Vec3 {
	return geom.Vec3{(math.Round(pos[0]/patchSize) + 0.013) * patchSize, 0, (math.Round(pos[2]/patchSize) + 0.002) * patchSize}
}

// Flush queues the despawns and the next records that a peer is due.
func (s *Spread) Flush(p *presence.Peer) {
	out := s.links.Of(p)
	for objects := range slices.Chunk(out.despawns, despawnsAtOnce) {
		p.Tell(packet.Despawns{Tick: s.clock.Tick(), Objects: objects})
	}
	for ids := range slices.Chunk(out.tombstones, packet.MaxIDs) {
		p.Tell(packet.Buried(ids))
	}
	out.despawns, out.tombstones = out.despawns[:0], out.tombstones[:0]

	if len(out.records) > 0 && p.Link.Backlog(link.Bulk) < bulkReserve {
		lane, message := link.Bulk, packet.Encode(s.nextBatch(p))
		if p.Streaming && len(message) <= smallBatch && !p.Congested() {
			lane = link.Urgent
		}
		if len(message) > largeBatch && !p.Streaming {
			p.Tell(packet.Incoming{Bytes: len(message)})
		}
		p.Queue(lane, message)
	}
	if len(out.records) == 0 && out.fetch.Round != 0 {
		p.Queue(link.Bulk, packet.Encode(packet.Fetched{Round: out.fetch.Round}))
		if out.fetch.Others {
			out.history = s.world.Tombstones(recentDespawns)
		}
		out.fetch = packet.Fetch{}
	}
	// Old despawns matter only once the peers who saw them have left, so they wait for an idle lane.
	if n := min(len(out.history), despawnsAtOnce); n > 0 && p.Link.Backlog(link.Bulk) == 0 {
		p.Queue(link.Bulk, packet.Encode(packet.Buried(out.history[:n])))
		out.history = out.history[n:]
	}
}

func (s *Spread) nextBatch(p *presence.Peer) packet.Records {
	out, most := s.links.Of(p), packet.MaxRecords
	if p.Link.Backlog(link.Bulk) == 0 {
		most /= 2 // the first follows a fetch in the same frame, and is awaited
	}
	objects := out.nextRecords(most)
	batch := make(packet.Records, len(objects))
	for i, o := range objects {
		batch[i] = s.recordOf(o, p.ID, out.fetch.Levels)
		if !o.Static && !s.roster.Alone() {
			s.streams.NoteRecord(p, o, &batch[i].State.State)
		}
	}
	return batch
}

// nextRecords takes the objects for one message, in the order that packs best.
func (out *outbox) nextRecords(most int) (objects []*world.Object) {
	seen, size := map[string]bool{}, 0
	for len(out.records) > 0 && len(objects) < most && size < maxBatch {
		o := out.records[0]
		out.records, out.objects.Of(o).recordDue = out.records[1:], false
		if o.Gone {
			continue
		}
		if !seen[o.Description] {
			seen[o.Description], size = true, size+len(o.Description)
		}
		objects = append(objects, o)
	}
	slices.SortFunc(objects, func(a, b *world.Object) int {
		if longer := len(a.Name()) - len(b.Name()); longer != 0 {
			return longer
		}
		return cmp.Compare(a.Name(), b.Name())
	})
	return objects
}

// recordOf describes an object to a peer, or to the whole room if that is zero.
func (s *Spread) recordOf(o *world.Object, to authority.PeerID, levels []uint64) packet.Record {
	record := packet.Record{Name: o.Name(), Birth: o.Birth, Body: o.Abridged(levels), Claim: o.Claim}
	if o.Static {
		return record
	}
	record.State = s.replicas.Latest(o)
	// A former owner's state may be later than the present one's last, which must replace it.
	if record.State.Tag != o.Tag && o.Claim.Owner != to {
		record.State.Tick = 0
	}
	if s.roster.Alone() {
		record.Claim = s.owners.Settled(o)
	} else if o.Mine {
		s.owners.Settle(o)
	}
	return record
}
