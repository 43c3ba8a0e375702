package roomsim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// Layout gives each driver of a crowd the middle of the ground that it roams.
type Layout func(i int) baton.Vec3

// Layouts are the crowds that are measured.
var Layouts = map[string]Layout{
	// Fours, 800 m from the next. The floor holds a hundred.
	"squads": func(i int) baton.Vec3 {
		return baton.Vec3{float64(i/4%5*800+i%2*30) - 1600, 0, float64(i/20*800+i%4/2*30) - 1600}
	},
	// Everybody 40 m from the next.
	"grid": func(i int) baton.Vec3 { return baton.Vec3{float64(i%10) * 40, 0, float64(i/10) * 40} },
	// A hundred within 50 m of one point.
	"huddle": func(i int) baton.Vec3 {
		const goldenAngle = 2.39996
		sin, cos := math.Sincos(goldenAngle * float64(i))
		return baton.Vec3{cos, 0, sin}.Scale(5 * math.Sqrt(float64(i)+0.5))
	},
}

// Scene returns a car for each driver, with three crates on its ground.
func (l Layout) Scene(drivers int) *scene.Scene {
	world := &scene.Scene{Bodies: []baton.Body{scene.Floor("floor", 4000)}}
	for i := range drivers {
		at := l(i)
		world.Bodies = append(world.Bodies, scene.Car(fmt.Sprint("car", i)).At(at[0], 1, at[2]))
		for k := range 3 {
			world.Bodies = append(world.Bodies, Crate(fmt.Sprintf("crate%d-%d", i, k), at[0]+float64(5*k-5), 0.5, at[2]+14))
		}
	}
	return world
}

// Driver roams in a car.
type Driver struct {
	*baton.Session
	Car        string
	home, goal baton.Vec3
	random     *rand.Rand
	// path is where the car was at each tick, from the first that it was driven.
	path map[time.Duration]baton.Vec3
}

// Driver returns the driver of a layout's i-th car.
func (l Layout) Driver(i int, session *baton.Session) *Driver {
	_ = session.Focus(l(i)) // a layout's points are in range
	return &Driver{session, fmt.Sprint("car", i), l(i), l(i), rand.New(rand.NewPCG(uint64(i), 3)), map[time.Duration]baton.Vec3{}}
}

// Drive steers for one frame, and reports whether the driver is in its car.
func (d *Driver) Drive() bool {
	const ground, arrived, restless = 60, 8, 200
	car := d.Object(d.Car)
	if car == nil || !car.Mine() || !car.Held() {
		_ = d.Enter(d.Car) // it is tried again in the next frame
		return false
	}
	state := car.State()
	d.path[d.Time()] = state.Pos
	if state.Pos.Dist(d.goal) < arrived || d.random.IntN(restless) == 0 {
		d.goal = d.home.Add(baton.Vec3{d.random.Float64() - 0.5, 0, d.random.Float64() - 0.5}.Scale(ground))
	}
	way := state.Rot.Inverse().Rotate(d.goal.Sub(state.Pos))
	steer := min(max(math.Atan2(way[0], way[2]), -1), 1)
	return d.Session.Drive(d.Car, baton.Controls{Throttle: 0.5, Steer: steer}) == nil && d.Focus(state.Pos) == nil
}

// at returns where the car was at a moment, if it was driven in the ticks round it.
func (d *Driver) at(t time.Duration) (baton.Vec3, bool) {
	rate := time.Duration(d.TickRate())
	timeOf := func(tick time.Duration) time.Duration { return (tick*time.Second + rate - 1) / rate }
	tick := t * rate / time.Second
	from, had := d.path[timeOf(tick)]
	to, has := d.path[timeOf(tick+1)]
	return from.Lerp(to, (t-timeOf(tick)).Seconds()*float64(rate)), had && has
}

// Crowd is a room on Wi-Fi in which everybody drives.
type Crowd struct {
	*Room
	Drivers map[*Peer]*Driver
}

// NewCrowd has peers join two frames apart, and returns when all know each other
// and drive. Each may have changes made to its Config.
func NewCrowd(seed uint64, layout Layout, peers int, change func(i int, c *baton.Config)) (*Crowd, error) {
	c := &Crowd{New(seed, baton.Config{Scene: layout.Scene(peers)}), map[*Peer]*Driver{}}
	c.Net.SetConditions(WiFi)
	c.OnUpdate = func(p *Peer, _ []baton.Event) {
		if d := c.Drivers[p]; d != nil {
			d.Drive()
		}
	}
	for i := range peers {
		p := c.Join(fmt.Sprint("p", i), func(config *baton.Config) {
			if change != nil {
				change(i, config)
			}
		})
		c.Drivers[p] = layout.Driver(i, p.Session)
		c.Run(2 * Frame)
	}
	_, err := c.Until(20*time.Second, func() error {
		for _, p := range c.Peers {
			if len(c.Drivers[p].path) == 0 || len(p.Peers()) != peers {
				return fmt.Errorf("%s knows %d peers, and has driven for %d ticks", p.Name(), len(p.Peers()), len(c.Drivers[p].path))
			}
		}
		return nil
	})
	return c, err
}

// CrowdCost is what a peer in a crowd sends and sees.
type CrowdCost struct {
	// Upload is the mean of the peers, in bit/s on the wire, and HubUpload that of the hubs.
	Upload, HubUpload, MostUpload float64
	MostLinks, Hubs               int
	// Near is of the cars within 40 m, and Far of the others within 230 m.
	Near, Far Sight
}

// Sight compares shown cars with where they were at the moment depicted.
type Sight struct {
	Error float64       // in metres, as the root of the mean square
	Lag   time.Duration // the 95th percentile
	lags  []time.Duration
}

func (s Sight) String() string {
	if len(s.lags) == 0 {
		return "none"
	}
	return fmt.Sprintf("%.1f cm off, %.2f s behind", 100*s.Error, s.Lag.Seconds())
}

// Measure runs the crowd for a time.
func (c *Crowd) Measure(span time.Duration) (cost CrowdCost) {
	sent := func(from, to *Peer) float64 { return float64(c.Net.Traffic(from.Name(), to.Name()).Bytes) }
	before := map[[2]*Peer]float64{}
	for _, from := range c.Peers {
		for _, to := range c.Peers {
			before[[2]*Peer{from, to}] = sent(from, to)
		}
	}
	const glance = 20 * Frame
	for range span / glance {
		c.Run(glance)
		c.look(&cost)
	}
	for _, from := range c.Peers {
		upload, links := 0.0, 0
		for _, to := range c.Peers {
			if bytes := sent(from, to) - before[[2]*Peer{from, to}]; bytes > 0 {
				upload, links = upload+bytes*8/(span/glance*glance).Seconds(), links+1
			}
		}
		cost.Upload += upload / float64(len(c.Peers))
		cost.MostUpload, cost.MostLinks = max(cost.MostUpload, upload), max(cost.MostLinks, links)
		if from.Stats().Hub {
			cost.Hubs, cost.HubUpload = cost.Hubs+1, cost.HubUpload+upload
		}
	}
	cost.HubUpload /= float64(max(cost.Hubs, 1))
	for _, s := range []*Sight{&cost.Near, &cost.Far} {
		if slices.Sort(s.lags); len(s.lags) > 0 {
			s.Error, s.Lag = math.Sqrt(s.Error/float64(len(s.lags))), s.lags[len(s.lags)*95/100]
		}
	}
	return cost
}

func (c *Crowd) look(cost *CrowdCost) {
	const near, far = 40, 230
	for _, viewer := range c.Peers {
		here := viewer.Object(c.Drivers[viewer].Car).State().Pos
		for _, other := range c.Peers {
			d := c.Drivers[other]
			car, apart := viewer.Object(d.Car), here.Dist(other.Object(d.Car).State().Pos)
			truth, known := d.at(car.ShownTime())
			if other == viewer || apart > far || !known {
				continue
			}
			s, miss := &cost.Far, car.Shown().Pos.Dist(truth)
			if apart < near {
				s = &cost.Near
			}
			s.Error, s.lags = s.Error+miss*miss, append(s.lags, viewer.FrameTime()-car.ShownTime())
		}
	}
}
