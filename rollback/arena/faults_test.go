package arena

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/simtest/seeds"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// TestFaults plays random inputs on real physics while peers come, crash and
// stall on a bad link. Every peer and every replay must give each tick one hash
// and the same effects. Package rollback has the faults that can fork a room.
func TestFaults(t *testing.T) {
	seeds.Run(t, 12, func(t *testing.T, seed uint64) {
		b := &brawl{
			t: t, net: netsim.New(seed), random: rand.New(rand.NewPCG(seed, 0)),
			mode: rollback.Mode(seed % 3), outcomes: map[int]string{},
		}
		b.play()
	})
}

// brawl is one run of the fault simulator.
type brawl struct {
	t        *testing.T
	net      *netsim.Network
	random   *rand.Rand
	mode     rollback.Mode
	brawlers []*brawler
	outcomes map[int]string // of each tick, from whoever confirmed it first
}

type brawler struct {
	*rollback.Session
	node      *netsim.Node
	recording bytes.Buffer
	stalled   int // frames
	dead      bool
}

func (b *brawl) play() {
	b.net.SetConditions(netsim.Conditions{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1})
	for range 3 {
		b.join(false)
	}
	b.run(240)
	for range 3 {
		living := b.living()
		victim := living[b.random.IntN(len(living))]
		switch b.random.IntN(4) {
		case 0:
			b.join(true)
		case 1:
			victim.stalled = b.random.IntN(60)
		case 2:
			victim.node.Crash()
			victim.dead = true
			fallthrough
		default:
			b.join(false)
		}
		b.run(240)
	}
	goal := len(b.outcomes) + 120
	b.run(360)
	for _, p := range b.living() {
		if p.Final() < goal {
			b.t.Errorf("%s has confirmed only %d of %d ticks", p.node.Self().Name, p.Final(), len(b.outcomes))
		}
	}
	for _, p := range b.brawlers {
		b.replay(p.recording.Bytes())
	}
}

func (b *brawl) living() []*brawler {
	return slices.DeleteFunc(slices.Clone(b.brawlers), func(p *brawler) bool { return p.dead })
}

func (b *brawl) join(spectator bool) {
	p := &brawler{node: b.net.Join(fmt.Sprint("p", len(b.brawlers)))}
	var err error
	p.Session, err = rollback.NewSession(p.node, yard(b.t), rollback.Config{Mode: b.mode, Players: 3, Spectator: spectator, Record: &p.recording})
	if err != nil {
		b.t.Fatal(err)
	}
	b.brawlers = append(b.brawlers, p)
}

func (b *brawl) run(frames int) {
	for range frames {
		b.net.Advance(time.Second / 60)
		for _, p := range b.living() {
			if p.stalled > 0 {
				p.stalled--
				continue
			}
			if b.random.IntN(15) == 0 {
				if err := p.Input(b.anyInput()); err != nil && !errors.Is(err, rollback.ErrSpectator) {
					b.t.Fatal(err)
				}
			}
			b.check(p.Update(b.net.Now()))
		}
	}
}

func (b *brawl) anyInput() []byte {
	car := []string{"red", "blue"}[b.random.IntN(2)]
	thing := []string{"low", "middle", "high", "extra"}[b.random.IntN(4)]
	x := 2*b.random.Float64() - 1
	return [][]byte{
		Enter(car), Exit(car), Drive(car, Controls{Throttle: 1, Steer: x}),
		spawn(b.t, crate(thing, x, 3, 6)), Despawn(thing), Impulse(thing, geom.Vec3{30 * x, 30, 0}),
		spawn(b.t, scene.Person("me").At(x, 1, 4)), Enter("me"), Walk("me", Gait{Vel: geom.Vec3{x, 0, 2}, Crouch: x > 0}), Jump("me", 4),
	}[b.random.IntN(10)]
}

func (b *brawl) check(events []rollback.Event) {
	var effects []any
	for _, event := range events {
		switch e := event.(type) {
		case rollback.Effect:
			effects = append(effects, e.Value)
		case rollback.Confirmed:
			outcome := fmt.Sprintf("%016x %v", e.Hash, effects)
			if known, ok := b.outcomes[e.Tick]; ok && known != outcome {
				b.t.Fatalf("tick %d came out as %s and as %s", e.Tick, known, outcome)
			}
			b.outcomes[e.Tick], effects = outcome, nil
		case rollback.Desync, rollback.Equivocation, rollback.Fault:
			b.t.Fatalf("%T%+v", e, e)
		}
	}
}

func (b *brawl) replay(recording []byte) {
	replay, err := rollback.NewReplay(bytes.NewReader(recording), int64(len(recording)), yard(b.t))
	for err == nil {
		var events []rollback.Event
		events, err = replay.Step()
		b.check(events)
	}
	if !errors.Is(err, io.EOF) {
		b.t.Error(err)
	}
}
