package gossip

import (
	"bytes"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// member is a List whose packets go straight to the other members of a room.
type member struct {
	*List
	room  *room
	alive map[uint64]bool
}

type room struct {
	mu      sync.Mutex
	members map[uint64]*member
	split   bool
}

func (r *room) add(t testing.TB, id uint64) *member {
	m := &member{room: r, alive: map[uint64]bool{}}
	list, err := Start(id, m, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		list.Leave()
		list.Close()
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	m.List, r.members[id] = list, m
	return m
}

func (r *room) setSplit(split bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.split = split
}

func (m *member) Knows(id uint64) bool { return id < 100 }

func (m *member) Carry(to uint64, packet []byte) {
	m.room.mu.Lock()
	defer m.room.mu.Unlock()
	if other := m.room.members[to]; other != nil && !m.room.split {
		other.Deliver(bytes.Clone(packet))
	}
}

func (m *member) Listed(id uint64, alive bool) {
	m.room.mu.Lock()
	defer m.room.mu.Unlock()
	m.alive[id] = alive
}

func (m *member) lists(id uint64) bool {
	m.room.mu.Lock()
	defer m.room.mu.Unlock()
	return m.alive[id]
}

// The test ends in the middle of a probe that nobody answers, and synctest fails
// it if Close leaves that goroutine behind.
func TestMembersAnnounceThemselvesDieAndReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &room{members: map[uint64]*member{}}
		a, b, stranger := r.add(t, 1), r.add(t, 2), r.add(t, 100)
		for range 2 {
			r.setSplit(false)
			b.Announce(1)
			stranger.Announce(1)
			time.Sleep(5 * time.Second)
			if !a.lists(2) || a.lists(100) {
				t.Fatalf("a lists b: %v, and the stranger: %v", a.lists(2), a.lists(100))
			}
			r.setSplit(true)
			time.Sleep(6 * time.Second)
			if a.lists(2) {
				t.Fatal("a still lists b")
			}
		}
		r.setSplit(false)
		b.Announce(1)
		time.Sleep(time.Second)
		r.setSplit(true)
		time.Sleep(1500 * time.Millisecond)
	})
}

func TestOnlyProbesAndRumoursReachMemberlist(t *testing.T) {
	const compressed = 9
	packet := []byte{
		checksumType, 0, 0, 0, 0, compoundType, 5, 0, 2, 0, 1, 0, 0, 0, 2, 0, 1,
		pingType, 'x', compressed, compoundType, 0, deadType,
	}
	got := slices.Collect(messagesIn(packet))
	if want := [][]byte{{pingType, 'x'}, {deadType}}; !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("got %v", got)
	}
}

func FuzzDeliver(f *testing.F) {
	f.Add([]byte("\x00\x82\xa5SeqNo\x01\xaaSourceNode\xabAAAAAAAAAAI"))
	f.Add([]byte("\x04\x83\xabIncarnation\x01\xa4Node\xabAAAAAAAAAAI\xa3Vsn\xa6\x01\x05\x02\x00\x00\x00"))
	f.Add([]byte("\x04\x81\xa4Meta\xdb\x7f\xff\xff\xff"))
	f.Add([]byte{compoundType, 2, 0, 1, 0, 9, ackType})
	f.Fuzz(func(t *testing.T, packet []byte) {
		synctest.Test(t, func(t *testing.T) {
			m := (&room{members: map[uint64]*member{}}).add(t, 1)
			m.Deliver(packet)
			time.Sleep(5 * time.Second)
			if !m.lists(1) {
				t.Error("the member no longer lists itself")
			}
		})
	})
}
