package values

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/broadcast"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/transport"
)

func TestMergingInAnyOrderGivesTheSame(t *testing.T) {
	small := rapid.IntRange(0, 3)
	tally := rapid.Custom(func(t *rapid.T) packet.Tally {
		return packet.Tally{Count: uint64(small.Draw(t, "count")), Sum: int64(small.Draw(t, "sum"))}
	})
	share := rapid.Custom(func(t *rapid.T) packet.Share {
		return packet.Share{
			Author: authority.PeerID(small.Draw(t, "author")), Start: time.Duration(small.Draw(t, "start")),
			Added: tally.Draw(t, "added"), Overwritten: tally.Draw(t, "overwritten"),
		}
	})
	register := rapid.Custom(func(t *rapid.T) packet.Register {
		write := packet.Write{
			Time: time.Duration(small.Draw(t, "time")), Author: authority.PeerID(small.Draw(t, "author")), Value: "123"[:small.Draw(t, "value")],
		}
		return packet.Register{Write: write, Shares: rapid.SliceOfN(share, 0, 4).Draw(t, "shares")}
	})
	all := func(registers []packet.Register) (sum packet.Register) {
		for _, r := range registers {
			sum = merged(sum, r)
		}
		return sum
	}
	rapid.Check(t, func(t *rapid.T) {
		registers := rapid.SliceOfN(register, 1, 6).Draw(t, "registers")
		shuffled := rapid.Permutation(registers).Draw(t, "order")
		cut := rapid.IntRange(0, len(shuffled)-1).Draw(t, "cut")
		if want, got := all(registers), merged(all(shuffled[cut:]), all(shuffled[:cut+1])); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

// alone returns the store of a peer with no company, and a way to let time pass.
func alone() (*Store, func(time.Duration)) {
	c, events, now := &clock.Clock{}, &event.Queue{}, time.Unix(1, 0)
	c.Advance(now)
	c.SetRoom(0, 0)
	roster := presence.New(transport.Peer{Name: "a", Instance: 1}, 0, c, &verdict.List{}, events)
	s := New(c, world.New(), roster, broadcast.New(c, roster), events)
	return s, func(d time.Duration) {
		now = now.Add(d)
		c.Advance(now)
		s.Tend()
	}
}

func TestSharesAndDeletedKeysDoNotPileUp(t *testing.T) {
	s, wait := alone()
	for visitor := range 2 * packet.MaxShares {
		s.roster.Self = authority.PeerID(1 + visitor)
		if err := s.Add("", "visits", 0.1); err != nil {
			t.Fatal(err)
		}
		wait(time.Minute)
	}
	if got, shares := string(s.Value("", "visits")), s.register(packet.Key{Name: "visits"}).Shares; got != "204.8" || len(shares) > foldAbove {
		t.Errorf("it is %s, in %d shares", got, len(shares))
	}
	for i := range 2 * maxTombstones {
		if s.Put("", fmt.Sprint(i), i) != nil || s.Put("", fmt.Sprint(i), nil) != nil {
			t.Fatalf("key %d is refused", i)
		}
	}
	if len(s.entries) != 1+maxTombstones || s.game.keys != 1 {
		t.Errorf("%d entries, and %+v in use", len(s.entries), s.game)
	}
}

func TestAnObjectsRegisterWaitsForItAndGoesWithIt(t *testing.T) {
	s, wait := alone()
	key := packet.Key{Object: packet.Birth{}.ID("car"), Name: "seat"}
	s.Take(&presence.Peer{ID: 2}, packet.Registers{{Key: key, Write: packet.Write{Time: 5, Author: 2, Value: "\xff"}}})
	wait(2 * time.Second)
	if changes := s.Changes(); changes != nil || s.checksums != (packet.Checksums{}) {
		t.Fatalf("before the object: %v", changes)
	}
	car, _ := s.world.Insert(scene.Car("car"), packet.Birth{})
	if got, want := s.Changes(), []Change{{car, "seat", "\xff", 2, 5}}; !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	wait(2 * time.Second)
	if s.Changes() != nil || s.checksums == (packet.Checksums{}) {
		t.Fatal("it is reported again, or not compared")
	}
	s.world.Delete(car)
	s.world.AddTombstone(car.ID)
	wait(2 * time.Second)
	if len(s.entries) != 0 || s.objects != (usage{}) || s.checksums != (packet.Checksums{}) {
		t.Errorf("it is left: %+v", s.contents)
	}
}

func TestWhatNoPeerCouldHaveWrittenIsIgnored(t *testing.T) {
	s, _ := alone()
	for name, value := range map[string]string{"": "1", "\xff": "1", "broken": "{", "lines": "[1,\n2]", "null": "null", "bytes": "\"\xff\""} {
		s.Take(&presence.Peer{ID: 2}, packet.Registers{{Key: packet.Key{Name: name}, Write: packet.Write{Time: 1, Author: 2, Value: value}}})
	}
	if values := s.Values(""); len(values) != 0 {
		t.Errorf("it has %q", values)
	}
}
