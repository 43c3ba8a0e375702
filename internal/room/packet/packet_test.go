package packet

import (
	"bytes"
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/geom"
)

var update = flag.Bool("update", false, "rewrite the golden bytes")

var (
	ends  = Ends{Sender: 0xa1, Receiver: 0xb2}
	state = Stamped{Tick: 70_000, State: compress.State{
		Motion: compress.Motion{Pos: [3]int64{-5, 512, 1 << 30}, Rot: compress.Rotation{Largest: 3, Others: [3]int32{1, -2, 3}}, Vel: [3]int32{9, 0, -9}},
		Awake:  true, Word: 7, Input: 127, Teleports: 2, Data: "hi",
	}}
	birth  = Birth{time.Second, 0xa1, SealOf(`{"box":[1,1,1]}`)}
	sample = Packet{
		Flags: InCompany | Probing, Room: 0x01020305, Clock: 12 * time.Second, Tick: 720, Digest: 0xcafe,
		Asks: []authority.PeerID{0xc3}, Vouches: []Vouch{{0xd4, 80 * time.Millisecond}},
		Claims: []Claim{
			{Object: 1, Claim: authority.Claim{Hold: 2, Rank: authority.Held, Owner: ends.Sender}},
			{Object: 2, Claim: authority.Claim{Hold: 1, Touch: 17, Rank: authority.Hosted, Owner: ends.Receiver}, State: state},
			{Object: 3, Claim: authority.Claim{Touch: 16, Rank: authority.Touched, Owner: 0xc3}},
		},
		Snapshot: []byte{},
	}
	messages = []Message{
		Welcome{Room: 5, Objects: 12, Setting: Setting{Scene: 9, Gravity: geom.Vec3{0, -10, 0}, NoSleep: true, FirstStatic: 3, Substeps: 4}, Rules: Rules{
			Quota:    authority.Quota{Floor: 5, Share: 0.25},
			Conduct:  Conduct{MaxSpeed: 40, MaxTeleport: 8, MaxAcceleration: 16, Reach: 4, ClaimRate: 200, SpawnRate: 10, Audit: true},
			Format:   compress.Format{TickRate: 60, RotationBits: 12, PositionStep: 1, VelocityStep: 3, MaxVelocity: 4, SpinStep: 5, MaxSpin: 6},
			CellSize: 2,
		}},
		Status{Ready: true, ReadyAt: time.Second, Members: 3, Interval: 50 * time.Millisecond, Fitness: 0.5, Capacity: 8, Sitting: true, Sparse: true, Clients: 6, Bodies: 7},
		Role{Hub: 0xc3, Client: true, Near: Wants}, Reach{0xa1, 0xc3},
		News{0xc3, 1, Despawns{720, []Despawn{{4, 7, "hi"}}}}, News{0xc3, 2, Parcel{3, []byte("hello")}}, Receipt{3, [32]byte{1, 2}},
		Interest{Focus: geom.Vec3{1, 2, 3}, Cells: []Cell{{-1, 0}, {300, 2}}},
		Fetch{Round: 2, Owners: []authority.PeerID{0xc3}, Others: true, Near: geom.Vec3{1, 0, 0}, Levels: []uint64{7}}, Incoming{70_000},
		Records{
			{Name: "crate1", Body: `{"box":[1,1,1]}`, Claim: sample.Claims[2].Claim, State: state},
			{Name: "crate12", Birth: birth, Body: `{"box":[1,1,1]}`, Claim: sample.Claims[0].Claim, State: state},
		},
		Fetched{2}, Buried{4, 5}, Despawns{720, []Despawn{{4, 7, "hi"}}}, Want{6}, Summary{Sums: authority.Summary{1, 2}, Reunion: true},
		Text{3, true, 0, false, []byte("hello")}, Request{7}, Refusal{8}, Push{9, geom.Vec3{0, 1, 0}, geom.Vec3{2, 0, 0}, 3}, Reaction{9, 10, 720, geom.Vec3{0, 0, -5}},
		Vote{Suspect: "red", Object: 10, Rule: "speed", Measured: 64, Limit: 40, From: state, To: state},
		Registers{
			{Key: Key{Object: 11, Name: "seat"}, Write: Write{time.Second, 0xa1, "\xff"}},
			{Key: Key{Player: "red", Name: "score"}, Shares: []Share{{0xb2, time.Second, Tally{3, -5}, Tally{1, 2}}}},
		},
		Checksums{1, 2}, Inventory{Bucket: 3, Hashes: []uint32{4, 5}, Final: true},
		Jury{[]authority.PeerID{0xa1}, time.Second}, Bid{12, time.Second, time.Minute}, Grant{Ticket{12, 1}, time.Minute, [][]authority.PeerID{{0xa1, 0xb2}}},
		Recall{12, 1}, Yield{Ticket{12, 1}, true},
		Gather{1, []authority.ObjectID{13}}, Gathered{Gather{1, []authority.ObjectID{13, 14}}, []Stamped{state, state}},
	}
)

func TestGoldenBytes(t *testing.T) {
	payload, _ := sample.Append(nil, ends, 1000)
	got := fmt.Sprintf("Packet %x\n", payload)
	for _, m := range messages {
		got += fmt.Sprintf("%s %x\n", reflect.TypeOf(m).Name(), Encode(m))
	}
	got += fmt.Sprintf("Bundle %x\n", sampleBundle())
	got += fmt.Sprintf("IDs %016x %016x\n", Birth{}.ID("car"), birth.ID("car"))
	got += fmt.Sprintf("Tag %016x\n", sample.Claims[1].Tag(2))
	const path = "testdata/wire.txt"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil || strings.ReplaceAll(string(want), "\r", "") != got {
		t.Fatalf("the bytes changed (%v): raise link.Version and update docs/wire/session.md\n%s", err, got)
	}

	var parsed Packet
	if err := parsed.Parse(payload, ends); err != nil || !reflect.DeepEqual(parsed, sample) {
		t.Errorf("the packet reads as %+v, %v", parsed, err)
	}
	for _, m := range messages {
		if back, err := Decode(Encode(m)); err != nil || !reflect.DeepEqual(back, m) {
			t.Errorf("%+v reads as %+v, %v", m, back, err)
		}
	}
}

var sampleFrames = []Frame{{To: 0xc3, Data: []byte{1}}, {From: 0xd4, To: 0xc3, Data: []byte{2}}, {From: 0xd4, Data: []byte{3}}, {Data: []byte{4, 5}}}

func sampleBundle() []byte {
	bundle := AppendBundle(nil, false)
	for _, f := range sampleFrames {
		bundle = f.Append(bundle)
	}
	return bundle
}

func TestBundlesRoundTrip(t *testing.T) {
	bundle := sampleBundle()
	if frames, hears, err := ParseBundle(nil, bundle); err != nil || hears || !reflect.DeepEqual(frames, sampleFrames) {
		t.Errorf("the bundle reads as %v, %v, %v", frames, hears, err)
	}
	if frames, _, err := ParseBundle(nil, bundle[:len(bundle)-1]); err == nil || len(frames) != 0 {
		t.Errorf("a cut bundle reads as %v, %v", frames, err)
	}
}

func TestAgesFollowARelayedSnapshot(t *testing.T) {
	header, _ := (&Packet{Flags: Relayed}).Append(nil, ends, MaxHeader)
	var parsed Packet
	err := parsed.Parse(AppendAges(append(header, "states"...), []byte("ages")), ends)
	if err != nil || string(parsed.Snapshot) != "states" || string(parsed.Ages) != "ages" {
		t.Errorf("read %q and %q, %v", parsed.Snapshot, parsed.Ages, err)
	}
	if err := parsed.Parse(append(header, 9, 0), ends); err == nil {
		t.Error("accepted more ages than there are bytes")
	}
}

func TestAPacketKeepsToItsLimit(t *testing.T) {
	for limit := MaxHeader; limit < 130; limit++ {
		late := sample
		late.Clock = MaxClock
		payload, n := late.Append(nil, ends, limit)
		var parsed Packet
		if err := parsed.Parse(payload, ends); err != nil || len(payload) > limit || len(parsed.Claims) != n || len(parsed.Snapshot) != 0 {
			t.Fatalf("limit %d: %d bytes, %d of %d claims, %v", limit, len(payload), len(parsed.Claims), n, err)
		}
	}
}

func TestCutMessagesAreRefused(t *testing.T) {
	for _, m := range messages {
		if _, endless := m.(Text); endless {
			continue
		}
		whole := Encode(m)
		for n := range whole {
			if _, err := Decode(whole[:n]); err == nil {
				t.Errorf("%T is accepted with %d of %d bytes", m, n, len(whole))
			}
		}
	}
}

func TestRecordsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := make(Records, rapid.IntRange(0, 60).Draw(t, "count"))
		for i := range records {
			records[i] = Record{Name: rapid.StringN(0, 16, maxName).Draw(t, "name"), Body: rapid.StringOfN(rapid.RuneFrom([]rune("ab")), 0, 2, 2).Draw(t, "body"), State: state}
			records[i].State.Pos[1] = rapid.Int64().Draw(t, "y")
			records[i].State.Rot.Largest, records[i].State.Word = rapid.Uint8Max(3).Draw(t, "largest"), rapid.Uint16Max(1).Draw(t, "word")
		}
		if back, err := Decode(Encode(records)); err != nil || !reflect.DeepEqual(back, records) {
			t.Fatalf("%v, %+v", err, back)
		}
	})
}

func TestTicksUnwrapAcrossTheWrap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		near := rapid.Uint64Range(1<<15, 1<<40).Draw(t, "near")
		tick := uint64(int64(near) + rapid.Int64Range(-1<<15, 1<<15-1).Draw(t, "apart"))
		if got := UnwrapTick(uint16(tick), near); got != tick {
			t.Fatalf("got %d, want %d", got, tick)
		}
	})
}

func FuzzParse(f *testing.F) {
	payload, _ := sample.Append(nil, ends, 1000)
	f.Add(payload)
	f.Add(sampleBundle())
	for _, m := range messages {
		f.Add(Encode(m))
	}
	f.Add(Encode(Records{{Name: "big", Body: strings.Repeat("x", 2*300)}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if frames, _, err := ParseBundle(nil, data); err == nil && len(frames) > max(len(data), 1) {
			t.Fatalf("%d frames in %d bytes", len(frames), len(data))
		}
		var first, second Packet
		if first.Parse(data, ends) == nil {
			again, _ := first.Append(nil, ends, 1<<20)
			if err := second.Parse(again, ends); err != nil || len(second.Claims) != len(first.Claims) {
				t.Fatalf("%s does not survive being written again: %v", hex.EncodeToString(data), err)
			}
		}
		if m, err := Decode(data); err == nil {
			if back, err := Decode(Encode(m)); err != nil || !bytes.Equal(Encode(back), Encode(m)) {
				t.Fatalf("%+v does not survive being written again: %v", m, err)
			}
		}
	})
}

func TestAProbingSenderNeedsNoAsksAndFitsTheHeader(t *testing.T) {
	payload, _ := (&Packet{Flags: Probing, Clock: MaxClock}).Append(nil, ends, MaxHeader)
	var parsed Packet
	if err := parsed.Parse(payload, ends); err != nil || parsed.Flags != Probing || len(parsed.Asks) != 0 || len(payload) > MaxHeader {
		t.Errorf("%d bytes read as %+v, %v", len(payload), parsed, err)
	}
}
