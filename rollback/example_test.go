package rollback_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
)

// counter is a game in which each input adds its first byte to a total.
type counter struct{ total byte }

func (c *counter) Step(frame rollback.Frame) (effects []any) {
	for _, in := range frame.Inputs {
		if len(in.Data) > 0 {
			c.total += in.Data[0]
			effects = append(effects, fmt.Sprintf("%s makes it %d", in.Player, c.total))
		}
	}
	return effects
}

func (c *counter) Save(b []byte) []byte { return append(b, c.total) }
func (c *counter) Hash() uint64         { return uint64(c.total) }

func (c *counter) Load(saved []byte) error {
	if len(saved) != 1 {
		return errors.New("not a counter")
	}
	c.total = saved[0]
	return nil
}

func Example() {
	network := netsim.New(1) // a real game joins a mesh instead
	var sessions []*rollback.Session
	for _, name := range []string{"blue", "red"} {
		session, err := rollback.NewSession(network.Join(name), &counter{}, rollback.Config{Players: 2})
		if err == nil {
			err = session.Input([]byte{byte(len(name))})
		}
		if err != nil {
			log.Fatal(err)
		}
		sessions = append(sessions, session)
	}

	for sessions[1].Final() < 60 {
		network.Advance(time.Second / 60)
		sessions[0].Update(network.Now())
		for _, event := range sessions[1].Update(network.Now()) {
			if effect, ok := event.(rollback.Effect); ok {
				fmt.Println(effect.Value)
			}
		}
	}
	// Output:
	// blue makes it 4
	// red makes it 7
}

// A referee runs a match again from its recording, which checks every tick's hash.
func ExampleReplay() {
	var file bytes.Buffer
	network := netsim.New(1)
	session, err := rollback.NewSession(network.Join("red"), &counter{}, rollback.Config{Record: &file})
	if err == nil {
		err = session.Input([]byte{42})
	}
	for err == nil && session.Final() < 60 {
		network.Advance(time.Second / 60)
		session.Update(network.Now())
	}
	if err != nil || session.Close() != nil {
		log.Fatal("the match was not recorded")
	}

	game := &counter{}
	replay, err := rollback.NewReplay(bytes.NewReader(file.Bytes()), int64(file.Len()), game)
	for err == nil {
		_, err = replay.Step()
	}
	fmt.Println("verified:", errors.Is(err, io.EOF), "total:", game.total)
	// Output: verified: true total: 42
}

// forgetful gives a bonus on every fifth step, and leaves the count out of Save.
type forgetful struct {
	counter
	steps int
}

func (f *forgetful) Step(frame rollback.Frame) []any {
	if f.steps++; f.steps%5 == 0 {
		f.total++
	}
	return f.counter.Step(frame)
}

func ExampleSyncTest() {
	game := rollback.NewSyncTest(&forgetful{}, 1)
	for tick := range 60 {
		game.Step(rollback.Frame{Tick: tick})
	}
	fmt.Println(game.Err())
	// Output: the game is not deterministic: tick 2 differs when run again from tick 2
}
