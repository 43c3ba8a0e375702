package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/baton/baton/rollback"
)

const (
	fieldSize = 12 // cells each way; the edges wrap round
	moveTicks = 6  // a runner moves one cell this often
	restTicks = 60 // after a tag, nobody can be tagged for this long
)

// An input is one byte: the heading that the runner takes from then on.
var headings = map[byte][2]int{'N': {0, -1}, 'S': {0, 1}, 'W': {-1, 0}, 'E': {1, 0}}

type runner struct {
	Name    string
	At      [2]int
	Heading byte
}

// tag is the whole game. It uses integers, a slice and the room's seed, because
// floats, map order and the clock would differ from one machine to the next.
type tag struct {
	Runners []runner
	It      string
	Rest    int
}

func (g *tag) Step(frame rollback.Frame) (effects []any) {
	dice := rand.NewPCG(frame.Seed, uint64(frame.Tick))
	for _, name := range frame.Joined {
		g.Runners = append(g.Runners, runner{Name: name, At: [2]int{int(dice.Uint64() % fieldSize), int(dice.Uint64() % fieldSize)}})
	}
	for _, in := range frame.Inputs {
		if r := g.find(in.Player); r != nil && len(in.Data) == 1 {
			r.Heading = in.Data[0]
		}
	}
	g.Runners = slices.DeleteFunc(g.Runners, func(r runner) bool { return slices.Contains(frame.Left, r.Name) })
	if len(g.Runners) == 0 {
		return nil
	}
	if g.find(g.It) == nil {
		g.It = g.Runners[dice.Uint64()%uint64(len(g.Runners))].Name
	}
	g.Rest = max(g.Rest-1, 0)
	if frame.Tick%moveTicks != 0 {
		return nil
	}
	for i := range g.Runners {
		r := &g.Runners[i]
		for axis, step := range headings[r.Heading] {
			r.At[axis] = (r.At[axis] + step + fieldSize) % fieldSize
		}
	}
	return g.catch()
}

// catch passes "it" to a runner within reach. Printing here would repeat with
// every rollback, so the news is returned as an effect.
func (g *tag) catch() []any {
	it := g.find(g.It)
	for _, r := range g.Runners {
		dx, dy := r.At[0]-it.At[0], r.At[1]-it.At[1]
		if g.Rest == 0 && r.Name != it.Name && dx*dx+dy*dy <= 2 {
			g.It, g.Rest = r.Name, restTicks
			return []any{fmt.Sprintf("%s tags %s", it.Name, r.Name)}
		}
	}
	return nil
}

func (g *tag) find(name string) *runner {
	if i := slices.IndexFunc(g.Runners, func(r runner) bool { return r.Name == name }); i >= 0 {
		return &g.Runners[i]
	}
	return nil
}

func (g *tag) Save(b []byte) []byte {
	saved, _ := json.Marshal(g) // these types always marshal
	return append(b, saved...)
}

func (g *tag) Load(saved []byte) error {
	var loaded tag
	if err := json.Unmarshal(saved, &loaded); err != nil {
		return errors.Join(errors.New("not a game of tag"), err)
	}
	*g = loaded
	return nil
}

func (g *tag) Hash() uint64 {
	h := fnv.New64a()
	h.Write(g.Save(nil))
	return h.Sum64()
}
