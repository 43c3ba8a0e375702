package roomsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/room/loot"
	"github.com/baton/baton/scene"
)

// game scores points, takes loot, asks questions and sits down during a storm. It checks
// that no point is lost, no loot doubled and no seat shared, and that every question ends once.
type game struct {
	*storm
	random  *rand.Rand // its own, so that it leaves the faults of a seed alone
	players map[*Peer]*player
	points  float64 // that anybody has added
	loot    []string
	wins    map[string]win
	hasBus  bool
	riders  int
}

type player struct {
	points    float64 // that it has added
	score     float64 // as it last read
	rider     string
	winners   map[string]string // by loot, as it has heard
	spawned   map[string]bool   // the loot that it has had
	taking    map[string]bool
	questions map[uint64]string // that are open, and their data
}

type win struct {
	by *Peer
	at time.Duration
}

func newGame(s *storm) *game {
	return &game{storm: s, random: rand.New(rand.NewPCG(s.Seed, 2)), players: map[*Peer]*player{}, wins: map[string]win{}}
}

func (g *game) player(p *Peer) *player {
	if g.players[p] == nil {
		g.players[p] = &player{winners: map[string]string{}, spawned: map[string]bool{}, taking: map[string]bool{}, questions: map[uint64]string{}}
	}
	return g.players[p]
}

// play may make a peer do something, which it may well be refused. It is called once a frame.
func (g *game) play() {
	p := pick(g.random, g.Room.Peers...)
	if p.Frozen || !p.Ready() {
		return
	}
	switch me := g.player(p); g.random.IntN(80) {
	case 0, 1, 2, 3:
		if amount := float64(1 + g.random.IntN(9)); p.Values().Add("score", amount) == nil {
			me.points, g.points = me.points+amount, g.points+amount
			g.logf("%s scores %v", p.Name(), amount)
		}
	case 4:
		_ = p.Values().Put(pick(g.random, "round", "map"), pick[any](g.random, nil, p.Name(), g.points))
	case 5:
		_ = p.PlayerValues(p.Name()).Add("kills", 1)
	case 6:
		name := fmt.Sprint("loot", len(g.loot))
		if p.Spawn(scene.Box(name, baton.Vec3{1, 1, 1}, 0).At(float64(len(g.loot)), -20, 0)) == nil {
			g.loot = append(g.loot, name)
		}
	case 7:
		g.scramble()
	case 8, 9, 10, 11:
		g.ride(p)
	case 12:
		data := fmt.Sprint(g.Net.Elapsed())
		if question, err := p.Ask(pick(g.random, p.Peers()...), []byte(data), 3*time.Second); err == nil {
			me.questions[question] = data
		}
	}
}

// scramble has several peers reach for one of the newest pieces of loot.
func (g *game) scramble() {
	if len(g.loot) == 0 {
		return
	}
	name := pick(g.random, g.loot[max(len(g.loot)-4, 0):]...)
	for range 4 {
		if p := pick(g.random, g.Room.Peers...); !p.Frozen && p.Take(name) == nil {
			g.player(p).taking[name] = true
			g.logf("%s reaches for %s", p.Name(), name)
		}
	}
}

// follow checks a peer after an update.
func (g *game) follow(p *Peer, events []baton.Event) {
	me := g.player(p)
	_, err := seating(p)
	for _, e := range events {
		err = cmp.Or(err, g.followEvent(p, e))
	}
	if score := p.Values().Number("score"); p.Ready() {
		if score < me.score || score > g.points {
			err = fmt.Errorf("the score went from %v to %v, of %v", me.score, score, g.points)
		}
		me.score = score
	}
	if err != nil && g.referee.err == nil {
		g.referee.err = fmt.Errorf("at %v on %s: %w", g.Net.Elapsed(), p.Name(), err)
	}
}

func (g *game) followEvent(p *Peer, e baton.Event) error {
	switch me := g.player(p); e.Kind {
	case baton.Spawned:
		me.spawned[e.Object] = strings.HasPrefix(e.Object, "loot")
	case baton.Refused:
		delete(me.taking, e.Object)
	case baton.Taken:
		return g.followTaken(p, e)
	case baton.Asked:
		_ = p.Answer(e.Question, e.Data) // refused if either has left
	case baton.Answered:
		asked, open := me.questions[e.Question]
		if !open || e.Err == nil && string(e.Data) != asked {
			return fmt.Errorf("question %d is answered twice, or wrongly", e.Question)
		}
		delete(me.questions, e.Question)
	}
	return nil
}

func (g *game) followTaken(p *Peer, e baton.Event) error {
	me := g.player(p)
	if me.winners[e.Object] != "" {
		return fmt.Errorf("%s is taken twice", e.Object)
	}
	won := me.taking[e.Object] && e.Peer == p.Name()
	me.winners[e.Object] = e.Peer
	delete(me.taking, e.Object)
	if !won {
		return nil
	}
	// Loot returns to the room only if its winner died without a word, long ago.
	if first, ok := g.wins[e.Object]; ok && first.by.Name() != p.Name() {
		if slices.Contains(g.Room.Peers, first.by) || g.Net.Elapsed()-first.at < loot.Patience/2 {
			return fmt.Errorf("%s is doubled: %s won it at %v", e.Object, first.by.Name(), first.at)
		}
	}
	g.wins[e.Object] = win{p, g.Net.Elapsed()}
	g.referee.despawner[e.Object] = append(g.referee.despawner[e.Object], p)
	return nil
}

// unsettled returns something that the peers who are left do not yet agree on, or still wait for.
func (g *game) unsettled() error {
	first, survivors := g.Room.Peers[0], 0.0
	winners := map[string]string{}
	for _, p := range g.Room.Peers {
		survivors += g.player(p).points
		maps.Copy(winners, g.player(p).winners)
	}
	for _, p := range g.Room.Peers {
		me := g.player(p)
		for _, of := range append(first.Peers(), "") {
			mine, theirs := p.PlayerValues(of).All(), first.PlayerValues(of).All()
			if !maps.EqualFunc(mine, theirs, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
				return fmt.Errorf("%s has the values %s of %q, and %s %s", p.Name(), mine, of, first.Name(), theirs)
			}
		}
		for _, name := range g.loot {
			if heard := me.winners[name]; heard != winners[name] && (heard != "" || me.spawned[name]) {
				return fmt.Errorf("%s heard that %q took %s, and another that %s did", p.Name(), heard, name, winners[name])
			}
		}
		seats, _ := seating(p)
		firstSeats, _ := seating(first)
		switch {
		case seats != firstSeats:
			return fmt.Errorf("%s seats %q, and %s %q", p.Name(), seats, first.Name(), firstSeats)
		case me.score < survivors:
			return fmt.Errorf("points are lost: %s has %v, and those who are left added %v", p.Name(), me.score, survivors)
		case len(me.questions) > 0:
			return fmt.Errorf("%s has %d questions open", p.Name(), len(me.questions))
		case len(me.taking) > 0 && g.Seed%4 == 0: // waiting out crashed hosts is slow, so not every trial does
			return fmt.Errorf("%s is still taking %v", p.Name(), slices.Sorted(maps.Keys(me.taking)))
		}
	}
	return nil
}
