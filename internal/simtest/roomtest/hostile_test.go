package roomtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// maxActs is the most that one script does.
const maxActs = 200

// hostile turns a script of bytes into packets that pass the link layer, and
// mostly name real objects and peers, so that they get deep into a session.
type hostile struct {
	Liar
	room   room
	script []byte
}

func (h *hostile) take(n int) []byte {
	n = min(n, len(h.script))
	taken := h.script[:n]
	h.script = h.script[n:]
	return taken
}

func (h *hostile) byte() byte { return append(slices.Clone(h.take(1)), 0)[0] }

func choose[T any](h *hostile, options ...T) T { return options[int(h.byte())%len(options)] }

func (h *hostile) number() float64 {
	return float64(int8(h.byte())) * choose(h, 0, 0.01, 0.1, 0.1, 1, 4, 1e4, 1e18, 1e300)
}

func (h *hostile) vec() baton.Vec3 { return baton.Vec3{h.number(), h.number(), h.number()} }
func (h *hostile) name() string    { return choose(h, "a", "b", "c", "") }
func (h *hostile) peer() authority.PeerID {
	return choose(h, h.ID("a"), h.ID("b"), h.ID("c"), h.ID("c"), 77)
}

func (h *hostile) counter(from uint64) uint64 {
	return choose(h, from, from, from+1, from+16, 0, 1<<32, 1<<62)
}

func (h *hostile) claim(old authority.Claim) authority.Claim {
	return authority.Claim{Hold: h.counter(old.Hold), Touch: h.counter(old.Touch), Rank: authority.Rank(1 + h.byte()%4), Owner: h.peer()}
}

// state may be out of the room's range, unless it is for a snapshot.
func (h *hostile) state(wild bool) packet.Stamped {
	state := h.Stamp(baton.Motion{Pos: h.vec(), Vel: h.vec(), Spin: h.vec()})
	state.Awake, state.Teleports, state.Input = h.byte()%4 > 0, h.byte()%3, uint32(h.byte())*0x010101
	if wild && h.byte()%2 == 0 {
		state.Tick = choose(h, 0, state.Tick+1000, 1<<40)
		state.Pos[h.byte()%3] = choose[int64](h, 0, math.MaxInt64, math.MinInt64, 1<<45)
		state.Vel[h.byte()%3] = choose[int32](h, 0, math.MaxInt32, math.MinInt32)
		state.Spin[h.byte()%3] = choose[int32](h, 0, math.MaxInt32)
		state.Rot.Others[0] = choose[int32](h, 0, math.MaxInt32, -5000)
	}
	return state
}

func (h *hostile) record() packet.Record {
	record := packet.Record{
		Name:  choose(h, "new", "other", "car", "crate", "wall", ""),
		Birth: packet.Birth{Time: choose(h, 0, 1, h.S.Time(), 2*packet.MaxClock), Spawner: choose(h, 0, h.peer())},
		Body: choose(h, `{"box":[1,1,1]}`, `{"box":[90,1,90],"mass":0}`, `{"sphere":99,"mass":1e6,"kinematic":true}`, `{"point":true,"transient":true}`,
			`{"box":[2,1,4],"vehicle":{},"policy":"locked"}`, `{"sphere":1,"joints":[{"type":"ball","to":"car"},{"type":"fixed","to":"new"}]}`, "{"),
		State: h.state(true),
	}
	if h.byte()%4 > 0 {
		record.Claim = h.claim(authority.Claim{})
	}
	return record
}

func (h *hostile) message(id authority.ObjectID) packet.Message {
	switch h.byte() % 12 {
	case 0:
		return packet.Records{h.record(), h.record()}
	case 1:
		return packet.Buried{id, authority.ObjectID(h.byte())}
	case 2:
		return packet.Want{id, id, 1}
	case 3:
		return packet.Summary{Reunion: h.byte()%2 == 0}
	case 4:
		return packet.Fetch{Round: uint64(h.byte()), Others: h.byte()%2 == 0, Near: h.vec()}
	case 5:
		return packet.Push{Object: id, Impulse: h.vec()}
	case 6:
		return choose[packet.Message](h, packet.Request{Object: id}, packet.Refusal{Object: id}, packet.Fetched{Round: 1}, packet.Text{Number: math.MaxUint64})
	case 7:
		return packet.Interest{Focus: h.vec(), Cells: []packet.Cell{{math.MaxInt32, int32(h.byte())}}}
	case 8:
		return packet.Status{
			Ready: h.byte()%4 > 0, ReadyAt: choose(h, 0, packet.MaxClock), Members: int(h.byte()), Interval: choose(h, 0, 1, time.Minute),
			Fitness: h.number(), Capacity: int(h.byte() % 9), Sitting: h.byte()%2 == 0,
		}
	case 9:
		welcome := h.Welcome()
		welcome.Room += uint32(h.byte() % 3)
		welcome.Setting = packet.Setting{Scene: uint64(h.byte()), Gravity: h.vec(), Substeps: int(h.byte() % 20)}
		f := &welcome.Rules.Format
		*choose(h, new(0.0), &welcome.Rules.CellSize, &f.PositionStep, &f.VelocityStep, &f.MaxVelocity, &f.SpinStep, &welcome.Rules.Conduct.MaxSpeed) = h.number()
		f.TickRate = choose(h, f.TickRate, 0, 20, 480)
		return welcome
	case 10:
		parcel := packet.Parcel{Number: h.counter(1), Data: make([]byte, 8*int(h.byte()))}
		news := packet.News{Author: h.peer(), Message: choose[packet.Message](h, parcel, packet.Records{h.record()})}
		return choose[packet.Message](h, news, packet.Receipt{Number: h.counter(1)}, packet.Text{Number: h.counter(1), InParcel: true})
	default:
		return packet.Vote{Suspect: h.name(), Object: choose(h, id, 0), Rule: "speed", Measured: h.number(), From: h.state(true), To: h.state(true)}
	}
}

func (h *hostile) act() {
	objects := slices.Collect(h.S.Objects())
	if len(objects) == 0 || !h.S.Ready() {
		h.script = nil
		return
	}
	object, to := choose(h, objects...), h.name()
	id, claim := h.Of(object.Name())
	switch h.byte() % 12 {
	case 0:
		h.TellBytes(to, h.take(int(h.byte())))
	case 1:
		h.Packet(to, func(*packet.Packet) []byte { return h.take(int(h.byte())) })
	case 2:
		h.Packet(to, func(out *packet.Packet) []byte {
			out.Flags, out.Room = choose(h, 0, packet.InCompany, packet.Woke, packet.Elder, packet.Elder), out.Room+uint32(h.byte()%3)
			out.Clock, out.Tick = choose(h, out.Clock, out.Clock, 0, out.Clock+time.Hour, packet.MaxClock), out.Tick+uint16(h.byte())<<8
			out.Asks, out.Vouches = []authority.PeerID{h.peer()}, []packet.Vouch{{Peer: h.peer()}}
			return nil
		})
	case 3, 4:
		h.Packet(to, func(out *packet.Packet) []byte {
			out.Claims = []packet.Claim{{Object: id + authority.ObjectID(h.byte()/200), Claim: h.claim(claim), State: h.state(true)}}
			return nil
		})
	case 5, 6:
		h.Snapshot(to, object.Name(), choose(h, claim, claim, h.claim(claim)), h.state(false))
	case 7:
		if !object.Static() {
			h.Seize(object.Name())
		}
	case 8:
		h.room.Step(choose(h, roomsim.Frame, 100*time.Millisecond, time.Second))
	default:
		h.Tell(to, h.message(id))
	}
	h.room.Step(roomsim.Frame)
}

// besiege has c follow a script against a and b, and then leave. They must go
// on, and keep nothing but the world that it left.
func besiege(t *testing.T, script []byte) {
	h := &hostile{script: script}
	config := ruled(lot(), choose(h, baton.Rules{}, strict, baton.Rules{MaxSpeed: 20, MaxTeleport: 5, Reach: 3, ClaimRate: 1, SpawnRate: 1, Audit: true}))
	config.Smoothing = choose(h, baton.Interpolate, baton.Predict)
	r := room{roomsim.New(1, config), t}
	a := r.Join("a")
	r.Step(roomsim.Frame)
	b, c := r.Join("b"), r.Join("c")
	r.until(5*time.Second, r.Strangers)
	r.drive(a, "car", baton.Controls{Throttle: 1})
	r.must(b.Focus(baton.Vec3{}))
	h.Liar, h.room = liar(c), r
	for acts := 0; len(h.script) > 0 && acts < maxActs; acts++ {
		h.act()
		// Measured now, since its leaving empties most of what it has filled.
		for _, p := range []*peer{a, b} {
			entries, objects := footprint(p.Session), len(slices.Collect(p.Objects()))
			r.must(unless(entries <= 8*(objects+1)+acts, "%s keeps %d entries for %d objects after %d acts", p.Name(), entries, objects, acts))
		}
	}

	r.Crash(c)
	for range 25 {
		r.Step(time.Second)
		r.Step(roomsim.Frame)
	}
	for _, p := range r.Peers {
		objects := 0
		for o := range p.Objects() {
			objects++
			pose := o.Shown()
			r.must(unless(!math.IsNaN(pose.Pos.Len()+pose.Rot.Angle(pose.Rot)), "%s shows %s at %v", p.Name(), o.Name(), pose))
		}
		r.must(unless(footprint(p.Session) <= 8*(objects+1), "%s keeps %d entries for %d objects", p.Name(), footprint(p.Session), objects))
		r.must(p.Spawn(scene.Point("alive" + p.Name())))
	}
}

func randomScript(seed uint64) []byte {
	random, script := rand.New(rand.NewPCG(seed, 3)), make([]byte, 1500)
	for i := range script {
		script[i] = byte(random.Uint32())
	}
	return script
}

func TestASessionOutlastsAHostilePeer(t *testing.T) {
	t.Parallel()
	for seed := range 10 * seedCount() {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { besiege(t, randomScript(seed)) })
	}
}

func TestAFloodOfClaimsOnNothingIsKeptWithinItsLimit(t *testing.T) {
	const limit, perPacket = 1 << 14, 40
	r := gather(t, 1, onFloor(), "ab")
	r.Net.SetConditions(roomsim.Good)
	victim, cheat := r.Peers[0], liar(r.Peers[1])
	var id authority.ObjectID
	for id < 2*limit {
		for range 10 {
			cheat.Packet("", func(out *packet.Packet) []byte {
				for range perPacket {
					id++
					out.Claims = append(out.Claims, packet.Claim{Object: id, Claim: authority.Claim{Rank: authority.Hosted, Owner: cheat.ID("b")}})
				}
				return nil
			})
		}
		r.Step(roomsim.Frame)
	}
	entries := footprint(victim.Session)
	r.must(unless(entries >= limit && entries < limit+100, "it keeps %d entries", entries))
	r.Run(25 * time.Second)
	r.must(unless(footprint(victim.Session) < 100, "it still keeps %d entries", footprint(victim.Session)))
}

func FuzzSession(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(randomScript(seed)[:200])
	}
	f.Fuzz(besiege)
}
