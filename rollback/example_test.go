package rollback_test

import (
	"errors"
	"fmt"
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
