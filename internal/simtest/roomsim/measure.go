package roomsim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// RoomCost is what one peer of a room uses. The transport's own work is not in it.
type RoomCost struct {
	CPU    float64 // the share of a core
	Heap   float64 // bytes
	Upload float64 // bit/s on the wire
}

// MeasureRoom runs a room on Wi-Fi in which every peer drives a car in circles
// among crates, all within everybody's interest.
func MeasureRoom(peers int) (RoomCost, error) {
	const maxPeers, span = 200, 5 * time.Second
	if peers < 2 || peers > maxPeers {
		return RoomCost{}, fmt.Errorf("cannot measure %d peers: it must be from 2 to %d", peers, maxPeers)
	}
	before, r := heapInUse(), New(1, baton.Config{Scene: Circuit(peers)})
	if err := r.fill(peers); err != nil {
		return RoomCost{}, err
	}
	for i, p := range r.Peers {
		car := fmt.Sprint("car", i)
		if err := p.Enter(car); err != nil {
			return RoomCost{}, err
		}
		if err := p.Drive(car, baton.Controls{Throttle: 0.5, Steer: 0.6}); err != nil {
			return RoomCost{}, err
		}
	}
	r.Run(time.Second)
	r.OnUpdate = func(p *Peer, _ []baton.Event) { p.Events = p.Events[:0] }
	sent, start := r.traffic(r.Peers), time.Now()
	r.Run(span)
	each := float64(peers) * span.Seconds()
	cost := RoomCost{CPU: time.Since(start).Seconds() / each, Upload: float64(r.traffic(r.Peers)-sent) * 8 / each}
	cost.Heap = (heapInUse() - before) / float64(peers)
	runtime.KeepAlive(r)
	return cost, nil
}

// Circuit returns a car for each peer, with a stack of three crates before it.
func Circuit(peers int) *scene.Scene {
	world := &scene.Scene{Bodies: []baton.Body{scene.Floor("floor", 4000)}}
	for i := range peers {
		x, z := float64(i%8)*40, float64(i/8)*40
		world.Bodies = append(world.Bodies, scene.Car(fmt.Sprint("car", i)).At(x, 1, z))
		for level := range 3 {
			world.Bodies = append(world.Bodies, Crate(fmt.Sprintf("crate%d-%d", i, level), x, 0.5+float64(level), z+4))
		}
	}
	return world
}

// JoinCost is what a late join takes.
type JoinCost struct {
	Ready time.Duration // virtual, from the first link
	Bytes uint64        // on the wire, to the newcomer
	// The longest Update, in real time.
	JoinerFrame, DonorFrame time.Duration
}

// MeasureJoin lets a newcomer on Wi-Fi fetch a field of resting crates.
func MeasureJoin(objects, peers int, scatter bool) (JoinCost, error) {
	if objects < 1 || objects >= baton.MaxObjects || peers < 1 || peers > 100 {
		return JoinCost{}, fmt.Errorf("cannot measure %d objects and %d peers: the most are %d and 100", objects, peers, baton.MaxObjects-1)
	}
	r := New(1, baton.Config{Scene: Field(objects, scatter)})
	if err := r.fill(peers); err != nil {
		return JoinCost{}, err
	}
	r.Run(time.Duration(objects) * 2 * time.Millisecond) // for the hosts to share them out

	var cost JoinCost
	newcomer := r.Join("newcomer", func(c *baton.Config) { c.Scene = nil })
	for start := r.Net.Elapsed(); !newcomer.Ready(); cost.Ready = r.Net.Elapsed() - start {
		if cost.Ready > time.Minute {
			return cost, fmt.Errorf("the newcomer is not ready after %v", cost.Ready)
		}
		r.Net.Advance(Frame)
		for _, p := range r.Peers {
			longest, began := &cost.DonorFrame, time.Now()
			if p.Update(p.Node.Now()); p == newcomer {
				longest = &cost.JoinerFrame
			}
			*longest = max(*longest, time.Since(began))
		}
	}
	cost.Bytes = r.traffic([]*Peer{newcomer})
	for o := range r.Peers[0].Objects() {
		if got := newcomer.Object(o.Name()); got == nil || got.State().Pos.Dist(o.State().Pos) > maxMetres {
			return cost, fmt.Errorf("the newcomer is ready without %s in its place", o.Name())
		}
	}
	return cost, nil
}

// Field returns a square of sleeping crates, 3 m apart.
func Field(crates int, scatter bool) *scene.Scene {
	random, side := rand.New(rand.NewPCG(1, 2)), int(math.Ceil(math.Sqrt(float64(crates))))
	field := &scene.Scene{Bodies: []baton.Body{scene.Floor("floor", 4000)}}
	for i := range crates {
		crate := Crate(fmt.Sprint("crate", i), float64(i%side-side/2)*3, 0.5, float64(i/side-side/2)*3)
		if crate.Asleep = true; scatter {
			crate.Pos = crate.Pos.Add(baton.Vec3{random.Float64(), 0, random.Float64()})
			crate.Rot = geom.Rotation(baton.Vec3{0, 2 * math.Pi * random.Float64(), 0})
		}
		field.Bodies = append(field.Bodies, crate)
	}
	return field
}

// fill gathers peers on Wi-Fi, of which only the first brings the scene.
func (r *Room) fill(peers int) error {
	r.Net.SetConditions(WiFi)
	for i := range peers {
		r.Join(fmt.Sprint("p", i))
		r.Config.Scene = nil
		r.Step(Frame)
	}
	_, err := r.Until(time.Minute, r.Strangers)
	return err
}

// traffic returns the bytes sent so far to some of the peers.
func (r *Room) traffic(receivers []*Peer) (bytes uint64) {
	for _, from := range r.Peers {
		for _, to := range receivers {
			bytes += r.Net.Traffic(from.Name(), to.Name()).Bytes
		}
	}
	return bytes
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
