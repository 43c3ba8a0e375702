package rollback

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/netsim"
)

const frameTime = time.Second / 60

var (
	modes    = []Mode{Lockstep, Optimistic, Rollback}
	goodLink = netsim.Conditions{Delay: 10 * time.Millisecond, Jitter: 2 * time.Millisecond}
	badLink  = netsim.Conditions{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}
)

// tally is a game whose world depends on everything in every frame.
type tally struct {
	sum     uint64
	ballast []byte

	// The rest is outside the world.
	version  string
	steps    int
	lastSeen map[string]int // the tick at which each input was last stepped
	// spoil may change the world after a tick, as a fault in a game would.
	spoil func(g *tally, tick int)
}

func (g *tally) Step(f Frame) []any {
	h := fnv.New64a()
	h.Write(appendFrame(wire.AppendUint64(wire.AppendCount(nil, f.Tick), g.sum^f.Seed), f))
	g.sum = h.Sum64()
	g.steps++
	if g.spoil != nil {
		g.spoil(g, f.Tick)
	}
	var effects []any
	for _, in := range f.Inputs {
		effects = append(effects, in)
		if g.lastSeen != nil {
			g.lastSeen[string(in.Data)] = f.Tick
		}
	}
	return effects
}

func (g *tally) Save(b []byte) []byte { return append(wire.AppendUint64(b, g.sum), g.ballast...) }
func (g *tally) Hash() uint64         { return g.sum + uint64(len(g.ballast)) }

func (g *tally) Version() string { return g.version }

func (g *tally) Load(saved []byte) error {
	r := wire.NewReader(saved)
	g.sum, g.ballast = r.Uint64(), append(g.ballast[:0], r.Rest()...)
	return r.Err()
}

// player is one run of one peer.
type player struct {
	*Session
	name      string
	node      *netsim.Node
	game      *tally
	recording bytes.Buffer
	frozen    bool
	dead      bool
	// seated and dropped tell this run of the peer from an earlier one of its name.
	seated, dropped bool

	// events leaves out Confirmed and Effect, which fill hashes and applied.
	events  []Event
	hashes  map[int]uint64
	applied []Input
	// since is the first tick confirmed after the last Restored, and next the one expected.
	since, next int
	given       int
	// boundFrom is when others' verdicts begin to bind this peer. It leaves time
	// after a Restored for those who were with it to finish confirming.
	boundFrom time.Duration
}

// table is a room in a simulated network. It fails its test if any peer
// confirms ticks out of order, or if two that count each other as players
// confirm different frames.
type table struct {
	t       testing.TB
	net     *netsim.Network
	config  Config
	players []*player
	// eachFrame runs before the peers do.
	eachFrame func()
	verdicts  map[int][]verdict
}

// verdict is one peer's confirmation of one tick.
type verdict struct {
	by      *player
	at      time.Duration
	chain   uint64
	players roster
}

func (tb *table) checkVerdict(p *player, tick int) {
	l := p.ledger
	v := verdict{p, tb.net.Elapsed(), l.at(tick + 1).chain, l.at(l.final).roster}
	for _, w := range tb.verdicts[tick] {
		if w.chain != v.chain && w.at >= p.boundFrom && w.players.has(p.self) && v.players.has(w.by.self) {
			tb.t.Fatalf("%s and %s confirmed different frames by tick %d\n%s", p.name, w.by.name, tick, tb)
		}
	}
	tb.verdicts[tick] = append(tb.verdicts[tick], v)
}

func newTable(t testing.TB, seed uint64, config Config, link netsim.Conditions) *table {
	tb := &table{t: t, net: netsim.New(seed), config: config, verdicts: map[int][]verdict{}}
	tb.net.SetConditions(link)
	return tb
}

// start seats the named players, and runs until all have confirmed a second.
func start(t testing.TB, config Config, link netsim.Conditions, names ...string) (*table, []*player) {
	config.Players = len(names)
	tb := newTable(t, 1, config, link)
	for _, name := range names {
		tb.join(name)
	}
	tb.until("the match starts", 10*time.Second, func() bool {
		return !slices.ContainsFunc(tb.players, func(p *player) bool { return p.Final() < 60 })
	})
	return tb, slices.Clone(tb.players)
}

func eachMode(t *testing.T, test func(t *testing.T, mode Mode)) {
	for _, mode := range modes {
		t.Run(mode.String(), func(t *testing.T) { test(t, mode) })
	}
}

func (tb *table) join(name string, adjust ...func(*Config, *tally)) *player {
	for _, p := range tb.players {
		p.dead = p.dead || p.name == name
	}
	p := &player{name: name, node: tb.net.Join(name), game: &tally{}, hashes: map[int]uint64{}, next: -1}
	config := tb.config
	for _, f := range adjust {
		f(&config, p.game)
	}
	if config.Label != "" && config.Record == nil {
		config.Record = &p.recording
	}
	var err error
	if p.Session, err = NewSession(p.node, p.game, config); err != nil {
		tb.t.Fatal(err)
	}
	tb.players = append(tb.players, p)
	return p
}

func spectate(c *Config, _ *tally) { c.Spectator = true }

func (p *player) crash() {
	p.node.Crash()
	p.dead = true
}

// give makes an input that says who gave it, and which of theirs it is.
func (p *player) give() string {
	data := fmt.Sprintf("%s%x:%d", p.name, uint16(p.self.Instance), p.given)
	if p.Input([]byte(data)) == nil {
		p.given++
	}
	return data
}

func (tb *table) living() []*player {
	return slices.DeleteFunc(slices.Clone(tb.players), func(p *player) bool { return p.dead })
}

// chatter has every running player give an input every so many frames.
func (tb *table) chatter(every int) {
	frame := 0
	tb.eachFrame = func() {
		frame++
		for i, p := range tb.players {
			if !p.dead && !p.frozen && (frame+i)%every == 0 {
				p.give()
			}
		}
	}
}

func (tb *table) frame() {
	tb.net.Advance(frameTime)
	if tb.eachFrame != nil {
		tb.eachFrame()
	}
	for _, p := range tb.players {
		if !p.dead && !p.frozen {
			for _, event := range p.Update(p.node.Now()) {
				tb.note(p, event)
			}
			seated := p.ledger != nil && p.ledger.at(p.Final()).roster.has(p.self)
			p.seated, p.dropped = seated, p.dropped || p.seated && !seated
		}
	}
}

func (tb *table) note(p *player, event Event) {
	switch e := event.(type) {
	case Confirmed:
		if p.next < 0 {
			p.since = e.Tick
		} else if e.Tick != p.next {
			tb.t.Fatalf("%s confirmed tick %d in place of %d", p.name, e.Tick, p.next)
		}
		p.hashes[e.Tick], p.next = e.Hash, e.Tick+1
		tb.checkVerdict(p, e.Tick)
		return
	case Effect:
		p.applied = append(p.applied, e.Value.(Input))
		return
	case Restored:
		p.since, p.next, p.applied = e.Tick, e.Tick, nil
		p.boundFrom = tb.net.Elapsed() + time.Second
	}
	p.events = append(p.events, event)
}

func (tb *table) run(d time.Duration) {
	for range d / frameTime {
		tb.frame()
	}
}

// until runs until a condition holds, and returns how long that took.
func (tb *table) until(what string, limit time.Duration, done func() bool) time.Duration {
	tb.t.Helper()
	var took time.Duration
	for ; !done(); took += frameTime {
		if took > limit {
			tb.t.Fatalf("%s: not within %v\n%s", what, limit, tb)
		}
		tb.frame()
	}
	return took
}

func (tb *table) String() string {
	text := fmt.Sprintf("at %v:", tb.net.Elapsed().Round(time.Millisecond))
	for _, p := range tb.living() {
		text += fmt.Sprintf("\n  %s: tick %d, final %d, players %v, sealer %q in term %d", p.name, p.Tick(), p.Final(), p.Players(), p.Sealer(), p.term.number)
	}
	return text
}

// seated reports whether all who are running agree that those of them who want
// to play are the players.
func (tb *table) seated() bool {
	var want []string
	living := tb.living()
	for _, p := range living {
		if !p.config.Spectator {
			want = append(want, p.name)
		}
	}
	slices.Sort(want)
	return !slices.ContainsFunc(living, func(p *player) bool {
		return !slices.Equal(slices.Sorted(slices.Values(p.Players())), want) || p.term != living[0].term ||
			p.orphaned() || p.seated == p.config.Spectator
	})
}

// settle waits for one room, lets it play on, and checks that all agree.
func (tb *table) settle() {
	tb.t.Helper()
	steady := 0
	tb.until("everyone is seated", 30*time.Second, func() bool {
		if steady++; !tb.seated() {
			steady = 0
		}
		return steady > 30
	})
	living := tb.living()
	goal := 60
	for _, p := range living {
		goal = max(goal, p.Tick()+60)
	}
	tb.until("play goes on", 15*time.Second, func() bool {
		return !slices.ContainsFunc(living, func(p *player) bool { return p.Final() < goal })
	})
	if err := agreement(living...); err != nil {
		tb.t.Fatalf("%v\n%s", err, tb)
	}
}

// agreement compares the ticks that peers have confirmed since they were last restored.
func agreement(players ...*player) error {
	for i, a := range players {
		for _, b := range players[:i] {
			for tick := max(a.since, b.since); tick < min(a.next, b.next); tick++ {
				if a.hashes[tick] != b.hashes[tick] {
					return fmt.Errorf("%s and %s differ at final tick %d", a.name, b.name, tick)
				}
			}
		}
	}
	return nil
}

func eventsOf[E Event](p *player) []E {
	var found []E
	for _, event := range p.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// alarms returns an error that lists a peer's events that only a fault explains.
func alarms(p *player) error {
	var err error
	for _, event := range p.events {
		switch event.(type) {
		case Desync, Equivocation, Fault:
			err = errors.Join(err, fmt.Errorf("%s reported %T%+v", p.name, event, event))
		}
	}
	return err
}

// undisturbed fails if a peer raised an alarm, was restored or was dropped.
func undisturbed(t testing.TB, players ...*player) {
	t.Helper()
	for _, p := range players {
		if err := alarms(p); err != nil {
			t.Error(err)
		}
		if restored := eventsOf[Restored](p); len(restored) > 0 {
			t.Errorf("%s was restored: %+v", p.name, restored)
		}
		if p.dropped {
			t.Errorf("%s was dropped", p.name)
		}
	}
}

// rate runs for a while, and returns the share of the tick rate that p kept.
func (tb *table) rate(p *player, d time.Duration) float64 {
	from := p.Tick()
	tb.run(d)
	return float64(p.Tick()-from) / p.config.ticks(d)
}
