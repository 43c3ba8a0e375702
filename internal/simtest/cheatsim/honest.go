package cheatsim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// honestPlay is how long an honest run lasts.
const honestPlay = 6 * time.Second

// awful is worse than roomsim.Bad, and reorders a lot.
var awful = netsim.Conditions{Delay: 150 * time.Millisecond, Jitter: 100 * time.Millisecond, Loss: 0.3, Duplication: 0.1}

// Tally is what happened in honest runs.
type Tally struct {
	Snapshots int // that peers judged
	Handoffs  int // as the founder or its successor saw them
	Crashes   int // ticks in which a driven car lost or gained over 3 m/s
	Faults    int // peers that crashed, quit, froze or were cut off
}

// Honest plays a demolition derby by the rules, on bad links. Any Violation on
// any peer is an error.
func Honest(seed uint64, tally *Tally) error {
	h := honest{random: rand.New(rand.NewPCG(seed, 2)), tally: tally, cars: map[*roomsim.Peer]*seat{}}
	h.size = 3 + h.random.IntN(2)
	var err error
	if h.Room, err = gather(seed, derby(h.size), h.size, h.configure); err != nil {
		return fmt.Errorf("seed %d: %w", seed, err)
	}
	h.OnUpdate = h.watch
	h.Net.SetConditions([]netsim.Conditions{roomsim.Bad, roomsim.Bad, awful}[h.random.IntN(3)])
	for i, p := range h.Peers {
		h.enter(p, fmt.Sprint("car", i))
	}
	frames := int(honestPlay / roomsim.Frame)
	faultAt, recovery := h.random.IntN(frames), func() {}
	recoverAt := faultAt + h.random.IntN(180)
	for frame := 0; frame < frames && h.alarm == nil; frame++ {
		if frame == faultAt {
			recovery = h.fault()
		}
		if frame == recoverAt {
			recovery()
		}
		for _, p := range h.Peers {
			if !p.Frozen && p.Ready() {
				h.play(p)
			}
		}
		h.Step(roomsim.Frame)
	}
	if h.alarm != nil {
		return fmt.Errorf("%w (repeat with: go run ./cmd/bench cheats --cheats 0 --honest 1 --seed %d)", h.alarm, seed)
	}
	return nil
}

type honest struct {
	*roomsim.Room
	random *rand.Rand
	size   int
	cars   map[*roomsim.Peer]*seat
	spawns int
	tally  *Tally
	alarm  error
}

type seat struct {
	car          string
	target       string
	vel          baton.Vec3
	teleportedAt time.Duration
}

func (h *honest) configure(_ string, c *baton.Config) {
	if h.random.IntN(4) == 0 {
		c.Smoothing = baton.Predict
	}
	c.Budget = []int{0, 0, 64}[h.random.IntN(3)]
	c.Validator = func(_ *baton.Object, move baton.Evidence) baton.Rule {
		h.tally.Snapshots++
		return move.Rule
	}
}

func (h *honest) watch(p *roomsim.Peer, events []baton.Event) {
	for _, e := range events {
		if e.Kind == baton.OwnerChanged && p == h.Peers[0] {
			h.tally.Handoffs++
		}
		if e.Evidence != nil && h.alarm == nil {
			h.alarm = fmt.Errorf("at %v %s has a false alarm about %s with %s: %s", h.Net.Elapsed(), p.Name(), e.Peer, e.Object, e.Evidence)
		}
	}
}

// fault starts one, and returns what ends it.
func (h *honest) fault() func() {
	p := h.Peers[h.random.IntN(len(h.Peers))]
	h.tally.Faults++
	switch h.random.IntN(5) {
	case 0:
		h.Crash(p)
	case 1:
		h.Quit(p)
	case 2:
		p.Frozen = true
		return func() { p.Frozen = false }
	case 3:
		h.Net.Isolate(p.Name())
		return h.Net.HealAll
	default:
		h.Net.Partition("a", "b")
		return h.Net.HealAll
	}
	return func() { h.Join(p.Name()+"2", func(c *baton.Config) { h.configure("", c) }) }
}

func (h *honest) enter(p *roomsim.Peer, car string) {
	if p.Enter(car) == nil {
		h.cars[p] = &seat{car: car, target: "crate1", teleportedAt: h.Net.Elapsed()}
	}
}

// play ignores errors: whatever the session refuses is simply not done.
func (h *honest) play(p *roomsim.Peer) {
	st := h.cars[p]
	if st == nil || !p.Object(st.car).Mine() || !p.Object(st.car).Held() {
		if h.random.IntN(20) == 0 {
			h.enter(p, fmt.Sprint("car", h.random.IntN(h.size)))
		}
		return
	}
	car := p.Object(st.car).State()
	if car.Vel.Dist(st.vel) > 3 {
		h.tally.Crashes++
	}
	if st.vel = car.Vel; h.random.IntN(4) == 0 {
		_ = p.Drive(st.car, h.controls(p, st, car))
	}
	if h.random.IntN(20) > 0 {
		return
	}
	objects := slices.DeleteFunc(slices.Collect(p.Objects()), (*baton.Object).Static)
	o := objects[h.random.IntN(len(objects))]
	switch h.random.IntN(12) {
	case 0, 1:
		st.target = fmt.Sprint("car", h.random.IntN(h.size))
	case 2:
		st.target = o.Name()
	case 3, 4, 5:
		// A kick to what it holds or keeps would break MaxAcceleration.
		if body := o.Body(); !o.Mine() || !o.Held() && body.Vehicle == nil && body.Policy != scene.Locked {
			_ = p.Impulse(o.Name(), baton.Vec3{h.spread(8), 8 * h.random.Float64(), h.spread(8)}.Scale(o.Body().Mass))
		}
	case 6:
		_ = p.Grab(o.Name())
	case 7, 8:
		_ = p.Release(o.Name())
	case 9:
		h.spawns++
		body := roomsim.Crate(fmt.Sprint("new", h.spawns), car.Pos[0]+h.spread(2), car.Pos[1]+2, car.Pos[2]+h.spread(2))
		body.Policy = []scene.Policy{scene.Free, scene.Request, scene.Locked}[h.random.IntN(3)]
		_ = p.Spawn(body)
	case 10:
		if h.Net.Elapsed()-st.teleportedAt > 2*time.Second {
			st.teleportedAt, st.vel = h.Net.Elapsed(), baton.Vec3{}
			_ = p.Teleport(st.car, baton.State{Motion: baton.Motion{Pos: car.Pos.Add(baton.Vec3{h.spread(6), 2, h.spread(6)})}})
		}
	case 11:
		if o.Body().Vehicle == nil {
			_ = p.Despawn(o.Name())
		}
	}
}

// controls steer at the target, with a shaky hand.
func (h *honest) controls(p *roomsim.Peer, st *seat, car baton.State) baton.Controls {
	if h.random.IntN(8) == 0 {
		return baton.Controls{Throttle: h.spread(1), Steer: h.spread(1), Brake: float64(h.random.IntN(2))}
	}
	var ahead baton.Vec3
	if target := p.Object(st.target); target != nil {
		ahead = car.Rot.Inverse().Rotate(target.State().Pos.Sub(car.Pos))
	}
	return baton.Controls{Throttle: 1, Steer: max(min(ahead[0]/4, 1), -1)}
}

func (h *honest) spread(limit float64) float64 { return (2*h.random.Float64() - 1) * limit }
