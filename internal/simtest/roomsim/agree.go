package roomsim

import (
	"fmt"
	"math"
	"slices"

	"github.com/baton/baton"
)

// How closely peers must agree on a resting object.
const (
	maxMetres  = 0.004
	maxRadians = 0.6 * math.Pi / 180
)

// Strangers says why the peers do not yet all know each other, and the same hosts.
func (r *Room) Strangers() error {
	var names []string
	for _, p := range r.Peers {
		names = append(names, p.Name())
	}
	slices.Sort(names)
	for _, p := range r.Peers {
		switch {
		case !p.Ready():
			return fmt.Errorf("%s is not ready", p.Name())
		case !slices.Equal(p.Peers(), names):
			return fmt.Errorf("%s sees %v of %v", p.Name(), p.Peers(), names)
		case !slices.Equal(p.Hosts(), r.Peers[0].Hosts()):
			return fmt.Errorf("%s has hosts %v, and %s has %v", p.Name(), p.Hosts(), r.Peers[0].Name(), r.Peers[0].Hosts())
		}
	}
	return nil
}

// OwnersDiffer says why the peers do not yet have the same objects and owners.
// A dead peer's avatar may linger until its owner is known to have left, even if
// that has started again.
func (r *Room) OwnersDiffer() error {
	for _, err := range r.disputes {
		return err
	}
	return nil
}

// disputes yields each object that two peers differ about, perhaps more than once.
func (r *Room) disputes(yield func(name string, why error) bool) {
	first := r.Peers[0]
	lingers := func(o *baton.Object) bool {
		owner := r.Peer(o.Owner())
		return o.Body().Transient && (owner == nil || r.crashed[owner.Name()] && owner.Object(o.Name()) == nil)
	}
	for _, p := range r.Peers {
		for o := range first.Objects() {
			if p.Object(o.Name()) == nil && !lingers(o) {
				if !yield(o.Name(), fmt.Errorf("%s has %s, and %s has not", first.Name(), o.Name(), p.Name())) {
					return
				}
			}
		}
		for o := range p.Objects() {
			var why error
			switch theirs := first.Object(o.Name()); {
			case lingers(o):
			case theirs == nil:
				why = fmt.Errorf("%s has %s, and %s has not", p.Name(), o.Name(), first.Name())
			case o.Owner() != theirs.Owner():
				why = fmt.Errorf("%s belongs to %q on %s, and to %q on %s", o.Name(), o.Owner(), p.Name(), theirs.Owner(), first.Name())
			}
			if why != nil && !yield(o.Name(), why) {
				return
			}
		}
	}
}

// lastingDispute returns a check for an object that the peers have differed about at every
// call. In a sparse room some new claim is nearly always on its way, so OwnersDiffer seldom holds in play.
func (r *Room) lastingDispute() func() error {
	var lasting map[string]bool
	return func() (err error) {
		still := map[string]bool{}
		for name, why := range r.disputes {
			if lasting == nil || lasting[name] {
				still[name], err = true, why
			}
		}
		lasting = still
		return err
	}
}

// Disagreement says why the peers do not yet have, and show, one resting world
// with one owner for each object.
func (r *Room) Disagreement() error {
	if err := r.Strangers(); err != nil {
		return err
	}
	if err := r.OwnersDiffer(); err != nil {
		return err
	}
	for _, p := range r.Peers {
		for o := range p.Objects() {
			if err := r.dissent(o); err != nil {
				return fmt.Errorf("on %s, %s %w", p.Name(), o.Name(), err)
			}
		}
	}
	return nil
}

// dissent compares one peer's copy of an object with its owner's.
func (r *Room) dissent(o *baton.Object) error {
	if o.Static() {
		return nil
	}
	owner := r.Peer(o.Owner())
	if owner == nil {
		return fmt.Errorf("belongs to %q, who is not in the room", o.Owner())
	}
	original := owner.Object(o.Name())
	if original == nil || !original.Mine() || original.Held() != o.Held() {
		return fmt.Errorf("belongs to %s (held: %v), who thinks otherwise", o.Owner(), o.Held())
	}
	if !o.InInterest() {
		return nil
	}
	state, truth := o.State(), original.State()
	if state.Vel.Len() > 0.02 || state.Spin.Len() > 0.05 {
		return fmt.Errorf("moves under %s, at %.3f with %.3f and %.3f", o.Owner(), state.Pos, state.Vel, state.Spin)
	}
	if state.Word != truth.Word || string(state.Data) != string(truth.Data) {
		return fmt.Errorf("has %d and %q, not %d and %q", state.Word, state.Data, truth.Word, truth.Data)
	}
	for i, pose := range []baton.Pose{state.Pose(), o.Shown()} {
		if metres, radians := pose.Pos.Dist(truth.Pos), pose.Rot.Angle(truth.Rot); metres > maxMetres || radians > maxRadians {
			how := [...]string{"is", "is shown"}[i]
			return fmt.Errorf("%s at %.3f, %.4f m and %.4f rad from where %s has it", how, pose.Pos, metres, radians, o.Owner())
		}
	}
	return nil
}
