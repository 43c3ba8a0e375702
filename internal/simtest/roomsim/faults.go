package roomsim

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
)

// healWithin is how long after the faults all must agree on what exists and who owns it.
// A hub's links may have been slowed by heavy loss, and must first work off what has queued.
const healWithin, sparseHealWithin = 5 * time.Second, 10 * time.Second

// settleWithin is how long a room may take to come to rest and agree once the
// faults have stopped. Electing 20 hosts one at a time takes the longest.
const settleWithin = 40 * time.Second

// Trial is one run of the fault simulator: random play under random faults, with
// invariants checked after every update, and then a calm in which all must agree.
// All that happens follows from its fields. With every third seed, the room has rules
// against cheats, which all keep.
type Trial struct {
	Seed uint64
	// Peers is the size of the room. Zero picks 2 to 7.
	Peers int
	// Duration is that of the faults. Zero means 12 s.
	Duration time.Duration
	// Wrap starts the faults just before the 16-bit tick wraps.
	Wrap bool
	// Log gets a line for each act, fault and event.
	Log io.Writer
}

// Command returns the command that repeats the trial.
func (t Trial) Command() string {
	command := fmt.Sprintf("go run ./cmd/bench faults --seed %d --runs 1 --verbose", t.Seed)
	if t.Peers != 0 {
		command += fmt.Sprintf(" --peers %d", t.Peers)
	}
	if t.Duration != 0 {
		command += fmt.Sprintf(" --duration %v", t.Duration)
	}
	if t.Wrap {
		command += " --wrap"
	}
	return command
}

// Run returns the first violation, with the command that repeats it.
func (t Trial) Run() (err error) {
	defer func() {
		if p := recover(); p != nil && t.Log == nil {
			err = fmt.Errorf("panic: %v", p)
		} else if p != nil {
			panic(p)
		}
		if err != nil {
			err = fmt.Errorf("%w (repeat with: %s)", err, t.Command())
		}
	}()
	return newStorm(t).run()
}

// storm is a Trial under way.
type storm struct {
	Trial
	*Room
	random   *rand.Rand
	referee  *referee
	game     *game
	meetings *meetings
	size     int
	names    int // how many peers have been named
	spawns   int
	pending  []timed
	cars     []string
	carried  map[*Peer]*carry
	// jumpedAt is when each object was last teleported or kicked, which rules limit.
	jumpedAt map[string]time.Duration
}

type timed struct {
	at time.Duration
	do func()
}

func newStorm(t Trial) *storm {
	s := &storm{Trial: t, random: rand.New(rand.NewPCG(t.Seed, 1)), carried: map[*Peer]*carry{}, jumpedAt: map[string]time.Duration{}}
	s.size = cmp.Or(t.Peers, 2+s.random.IntN(6))
	config := baton.Config{Scene: playground(s.size), CellSize: 64, TickRate: pick(s.random, 60, 60, 60, 50)}
	if t.Seed%3 == 0 {
		config.Rules = rules
	}
	for _, body := range config.Scene.Bodies {
		if body.Vehicle != nil {
			s.cars = append(s.cars, body.Name)
		}
	}
	s.Room = New(t.Seed, config)
	s.referee = newReferee(s.Room)
	s.game, s.meetings = newGame(s), newMeetings(s)
	s.OnUpdate = func(p *Peer, events []baton.Event) {
		for _, e := range events {
			s.logf("%s: %v %s %s held=%v %v", p.Name(), e.Kind, e.Object, e.Peer, e.Held, e.Err)
		}
		s.referee.check(p, events)
		s.game.follow(p, events)
		s.carryOn(p)
		s.meetings.watch(p)
	}
	return s
}

func (s *storm) run() error {
	if err := s.gather(); err != nil {
		return err
	}
	s.changeWeather()
	for end := s.Net.Elapsed() + cmp.Or(s.Duration, 12*time.Second); s.Net.Elapsed() < end && s.referee.err == nil; s.Step(Frame) {
		s.runPending(s.Net.Elapsed())
		s.game.play()
		s.meetings.play()
		// A large room has more of both.
		if s.random.IntN(45) <= s.size/50 {
			s.fault()
		}
		if s.random.IntN(8) <= s.size/16 {
			s.play(pick(s.random, s.Room.Peers...))
		}
	}

	s.logf("calm")
	s.runPending(1 << 62)
	s.Net.HealAll()
	s.Net.SetConditions(WiFi)
	limit, dispute := healWithin, s.OwnersDiffer
	if slices.ContainsFunc(s.Room.Peers, func(p *Peer) bool { return p.Stats().Hub }) {
		limit, dispute = sparseHealWithin, s.lastingDispute()
	}
	took, err := s.Until(limit, dispute)
	if err != nil {
		return cmp.Or(s.referee.err, fmt.Errorf("the faults are over, but %w", err))
	}
	s.logf("healed in %v", took)
	if err := s.settle(); err != nil {
		return err
	}
	if s.referee.err != nil {
		return s.referee.err
	}
	return s.referee.census()
}

func (s *storm) gather() error {
	founder := s.join(s.newName())
	s.Step(Frame)
	for s.Wrap && founder.Stats().Tick < 1<<16-300-10*uint64(s.size) {
		s.Step(100 * time.Millisecond)
	}
	for len(s.Room.Peers) < s.size {
		s.join(s.newName())
		s.Room.Run(time.Duration(s.random.IntN(200)) * time.Millisecond)
	}
	_, err := s.Until(settleWithin, s.Strangers)
	return err
}

// settle waits for an agreement that lasts.
func (s *storm) settle() error {
	const lasting, every = time.Second, 250 * time.Millisecond
	start := s.Net.Elapsed()
	for since := start; s.referee.err == nil; s.Room.Run(every) {
		s.stopPlay()
		s.meetings.stop()
		if s.Net.Elapsed()-start > settleWithin/2 {
			s.parkLift()
		}
		if err := cmp.Or(s.Disagreement(), s.referee.wrongHosts(), s.referee.wrongLocks(), s.referee.mail.undelivered(s.Room), s.game.unsettled()); err != nil {
			if since = s.Net.Elapsed(); since-start > settleWithin {
				return fmt.Errorf("no agreement %v after the faults: %w", settleWithin, err)
			}
		} else if s.Net.Elapsed()-since >= lasting {
			break
		}
	}
	return nil
}

func (s *storm) newName() string {
	s.names++
	return fmt.Sprintf("p%d", s.names)
}

func (s *storm) join(name string) *Peer {
	s.logf("%s joins", name)
	p := s.Join(name, func(c *baton.Config) {
		c.FitnessBias = pick(s.random, 0, 0, 0.4, -0.4)
		c.Smoothing = pick(s.random, baton.Interpolate, baton.Interpolate, baton.Interpolate, baton.Predict)
		if s.names > 1 && s.random.IntN(2) == 0 {
			c.Scene = nil
		}
	})
	p.Node.SetClock(time.Duration(s.random.Int64N(int64(time.Hour))), (s.random.Float64()-0.5)*1e-3)
	return p
}

func (s *storm) fault() {
	p, other := pick(s.random, s.Room.Peers...), pick(s.random, s.Room.Peers...)
	a, b := p.Name(), other.Name()
	switch kind := s.random.IntN(11); kind {
	case 0, 1, 2:
		s.end(p, kind)
	case 3:
		if len(s.Room.Peers) <= s.size {
			s.join(s.newName())
		}
	case 4:
		s.episode("freeze "+a, func() { p.Frozen = !p.quitting }, func() { p.Frozen = false })
	case 5:
		s.episode("cut "+a+" "+b, func() { s.Net.Cut(a, b) }, func() { s.Net.Heal(a, b) })
	case 6:
		s.episode("cut one way "+a+" "+b, func() { s.Net.CutOneWay(a, b) }, func() { s.Net.Heal(a, b) })
	case 7:
		s.episode("isolate "+a, func() { s.Net.Isolate(a) }, s.Net.HealAll)
	case 8:
		var side []string
		for _, p := range s.Room.Peers {
			if s.random.IntN(2) == 0 {
				side = append(side, p.Name())
			}
		}
		s.episode(fmt.Sprint("split ", side), func() { s.Net.Partition(side...) }, s.Net.HealAll)
	case 9:
		s.episode("hide "+a, func() { p.SetAway(true) }, func() { p.SetAway(false) })
	default:
		s.changeWeather()
	}
}

// end makes a peer quit, crash or restart, unless it is the last with the world.
func (s *storm) end(p *Peer, how int) {
	keeper := func(other *Peer) bool {
		return other != p && !other.quitting && other.Object("floor") != nil && other.Ready()
	}
	if p.quitting || !slices.ContainsFunc(s.Room.Peers, keeper) {
		return
	}
	if how == 0 {
		s.logf("%s quits", p.Name())
		s.Quit(p)
		return
	}
	s.logf("%s crashes", p.Name())
	s.Crash(p)
	if how == 1 {
		s.join(p.Name())
	}
}

// episode starts a fault that lasts from a blink to longer than the transport bears.
func (s *storm) episode(what string, start, stop func()) {
	s.logf("%s", what)
	start()
	length := pick(s.random, time.Second, 3*time.Second, 9*time.Second)
	s.pending = append(s.pending, timed{s.Net.Elapsed() + time.Duration(s.random.Int64N(int64(length))), func() {
		s.logf("end of %s", what)
		stop()
	}})
}

func (s *storm) runPending(now time.Duration) {
	s.pending = slices.DeleteFunc(s.pending, func(t timed) bool {
		if t.at <= now {
			t.do()
		}
		return t.at <= now
	})
}

func (s *storm) changeWeather() {
	awful := netsim.Conditions{Delay: 150 * time.Millisecond, Jitter: 100 * time.Millisecond, Loss: 0.3}
	conditions := pick(s.random, Good, WiFi, Bad, Bad, awful)
	conditions.Duplication = pick(s.random, 0, 0.1)
	s.logf("network %+v", conditions)
	s.Net.SetConditions(conditions)
}

func (s *storm) logf(format string, args ...any) {
	if s.Log != nil {
		fmt.Fprintf(s.Log, "%8.3f  %s\n", s.Net.Elapsed().Seconds(), fmt.Sprintf(format, args...))
	}
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }
