package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// roomFlags are those that join and demo share.
type roomFlags struct {
	Scene  string        `placeholder:"FILE" help:"The room's starting world."`
	Mode   headless.Mode `default:"state" enum:"state,lockstep,optimistic,rollback" help:"What is synchronised: states, or inputs (${enum})."`
	Record string        `placeholder:"FILE" help:"Record to a file for peer replay."`
}

// scene returns nil if there is none.
func (f *roomFlags) scene() (*scene.Scene, error) {
	if f.Scene == "" {
		return nil, nil
	}
	return scene.Load(f.Scene)
}

// linkFlags put a bad link round a peer.
type linkFlags struct {
	Delay       time.Duration `placeholder:"D" help:"Delay datagrams by this much each way, such as 40ms."`
	Jitter      time.Duration `placeholder:"D" help:"Vary that delay by up to this much either way."`
	Loss        float64       `placeholder:"SHARE" help:"Drop this share of datagrams each way, 0 to 1."`
	Duplication float64       `placeholder:"SHARE" help:"Repeat this share of datagrams, 0 to 1."`
	Bandwidth   int           `placeholder:"KBITS" help:"Narrow each link to this many kbit/s."`
}

func (f *linkFlags) Validate() error {
	return cmp.Or(
		inRange("link-delay", f.Delay, 0, 10*time.Second),
		inRange("link-jitter", f.Jitter, 0, 10*time.Second),
		inRange("link-loss", f.Loss, 0, 1),
		inRange("link-duplication", f.Duplication, 0, 1),
		inRange("link-bandwidth", f.Bandwidth, 0, 1_000_000),
	)
}

func (f *linkFlags) conditions() netsim.Conditions {
	return netsim.Conditions{
		Delay: f.Delay, Jitter: f.Jitter, Loss: f.Loss, Duplication: f.Duplication, Bandwidth: f.Bandwidth * 1000,
	}
}

func inRange[T cmp.Ordered](flag string, value, low, high T) error {
	if value >= low && value <= high { // NaN is neither
		return nil
	}
	return fmt.Errorf("--%s is %v: use %v to %v", flag, value, low, high)
}
