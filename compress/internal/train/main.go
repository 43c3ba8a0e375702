// Command train makes the snapshot codec's tables.
//
// It simulates random worlds with Baton's own engine, streams them over links
// of varied precision, rate and delay, and fits the networks to what the codec
// then had to code. Some features depend on the networks' own misses, so
// streaming and fitting alternate.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"sync"

	"github.com/baton/baton/compress/internal/prior"
	"github.com/baton/baton/internal/cli"
)

type command struct {
	Out     string `required:"" placeholder:"FILE" help:"Where to write the tables."`
	Seed    uint64 `default:"1" help:"Decides the worlds, the links and the first weights."`
	Worlds  int    `default:"96" help:"Worlds to simulate."`
	Rounds  int    `default:"16" help:"Times to stream and fit."`
	Samples int    `default:"800000" help:"Components for each pose network in each round. The others get a quarter."`
}

// passes is how often a round goes over its samples, which cost more to get than to use.
const passes = 2

func main() { cli.Main("train", "Make the snapshot codec's tables.", &command{}) }

func (c *command) Run() error {
	if c.Worlds < 1 || c.Rounds < 1 || c.Samples < 1 {
		return fmt.Errorf("--worlds, --rounds and --samples must be positive")
	}
	films := make([]*film, c.Worlds)
	for i := range films {
		var err error
		if films[i], err = simulate(rand.New(rand.NewPCG(c.Seed, uint64(i)))); err != nil {
			return fmt.Errorf("world %d: %w", i, err)
		}
	}
	var tables []byte
	for _, kinds := range families {
		var err error
		if tables, err = c.fit(tables, kinds, films); err != nil {
			return err
		}
	}
	return os.WriteFile(c.Out, tables, 0o644)
}

// families lists the networks that code the same packets, in the order of the tables.
var families = [][]prior.Kind{
	{prior.LoneRotation, prior.LonePosition},
	{prior.Spin, prior.Rotation, prior.Velocity, prior.Position},
}

// fit trains a family of networks and appends their weights.
func (c *command) fit(tables []byte, kinds []prior.Kind, films []*film) ([]byte, error) {
	random := rand.New(rand.NewPCG(c.Seed, math.MaxUint64))
	var learners [prior.Kinds]*learner
	for _, kind := range kinds {
		learners[kind] = newLearner(prior.Shapes[kind], random)
		prior.Nets[kind] = prior.NewNet(prior.Shapes[kind], learners[kind].weights())
	}
	var samples [prior.Kinds][]sample
	for round := range c.Rounds {
		want := c.Samples * 4 / (len(kinds) * len(kinds))
		if round == 0 {
			want /= 4 // the misses of untrained networks teach little
		}
		if err := collect(&samples, kinds, want, films, random); err != nil {
			return nil, err
		}
		var costs [prior.Kinds]float64
		var learning sync.WaitGroup
		for _, kind := range kinds {
			learning.Go(func() {
				l := learners[kind]
				costs[kind] = l.learn(samples[kind], passes, float64(round)/float64(c.Rounds), float64(round+1)/float64(c.Rounds))
				prior.Nets[kind] = prior.NewNet(l.Shape, l.weights())
			})
		}
		learning.Wait()
		fmt.Printf("round %2d: %.3f bits a component\n", round+1, costs[kinds[0]:][:len(kinds)])
	}
	for _, kind := range kinds {
		tables = learners[kind].weights().Append(tables)
	}
	return tables, nil
}
