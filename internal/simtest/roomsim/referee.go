package roomsim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
)

// contested is the one name that is spawned again and again, by anybody.
const contested = "contested"

// referee checks what must hold on every peer at every moment.
type referee struct {
	room      *Room
	views     map[*Peer]*view
	despawner map[string][]*Peer
	locks     map[string]*Peer // who spawned each locked object that lasts
	mail      mail
	err       error
}

// view is a peer's world as its events have described it.
type view struct {
	clock, time time.Duration
	objects     map[string]bool // by name: whether it may come back
	gone        map[string]bool
	known       map[string]bool // every lasting object that it has ever had
	holding     map[string]bool // what it holds, unless an event has said otherwise
}

func newReferee(room *Room) *referee {
	return &referee{room: room, views: map[*Peer]*view{}, despawner: map[string][]*Peer{}, locks: map[string]*Peer{}, mail: mail{}}
}

func mayReturn(o *baton.Object) bool { return o.Body().Transient || o.Name() == contested }

func (r *referee) despawned(p *Peer, o *baton.Object) {
	if o.Name() != contested {
		r.despawner[o.Name()] = append(r.despawner[o.Name()], p)
	}
}

func (r *referee) check(p *Peer, events []baton.Event) {
	if r.err != nil || !p.Ready() {
		return
	}
	v := r.views[p]
	if v == nil {
		v = &view{objects: map[string]bool{}, gone: map[string]bool{}, known: map[string]bool{}, holding: map[string]bool{}}
		r.views[p] = v
		for o := range p.Objects() {
			v.objects[o.Name()] = mayReturn(o)
		}
		if len(events) == 0 || events[0].Kind != baton.Ready {
			r.err = fmt.Errorf("%s's first event is not Ready", p.Name())
		}
		events = nil
	}
	if err := errors.Join(r.mail.follow(r.room, p, events), v.follow(events, p), v.inspect(p), r.checkLocks(p)); err != nil {
		r.err = fmt.Errorf("at %v on %s: %w", r.room.Net.Elapsed(), p.Name(), err)
	}
}

func (v *view) follow(events []baton.Event, p *Peer) error {
	for _, e := range events {
		mayComeBack, exists := v.objects[e.Object]
		switch e.Kind {
		case baton.Spawned:
			if exists || v.gone[e.Object] {
				return fmt.Errorf("%s is doubled, or back from the dead", e.Object)
			}
			o := p.Object(e.Object)
			v.objects[e.Object] = o == nil || mayReturn(o)
		case baton.Despawned:
			if !exists {
				return fmt.Errorf("%s is despawned without existing", e.Object)
			}
			delete(v.objects, e.Object)
			delete(v.holding, e.Object)
			v.gone[e.Object] = !mayComeBack
		case baton.Revoked:
			delete(v.holding, e.Object)
		case baton.Violation, baton.Convicted:
			return fmt.Errorf("honest %s is accused: %+v", e.Peer, *e.Evidence)
		case baton.Problem:
			if !errors.Is(e.Err, baton.ErrNameTaken) {
				return e.Err
			}
		}
	}
	return nil
}

func (v *view) inspect(p *Peer) error {
	clock := p.Clock(p.Node.Now())
	if clock < v.clock || p.Time() < v.time-Frame*2 {
		return fmt.Errorf("time ran backwards: the clock from %v to %v, ticks from %v to %v", v.clock, clock, v.time, p.Time())
	}
	v.clock, v.time = clock, p.Time()
	count := 0
	for o := range p.Objects() {
		mayComeBack, announced := v.objects[o.Name()]
		if count++; !announced {
			return fmt.Errorf("%s came without an event", o.Name())
		}
		if !mayComeBack {
			v.known[o.Name()] = true
		}
		held := o.Mine() && o.Held()
		if v.holding[o.Name()] && !held && !p.quitting {
			return fmt.Errorf("%s was taken from it without a word", o.Name())
		}
		v.holding[o.Name()] = held
		state := o.State()
		if math.IsNaN(state.Pos.Len() + state.Vel.Len() + state.Spin.Len() + state.Rot[3]) {
			return fmt.Errorf("%s is at %v", o.Name(), state.Motion)
		}
		if o.Mine() && state.Pos[1] < -5 {
			return fmt.Errorf("%s fell through the floor", o.Name())
		}
	}
	if count != len(v.objects) {
		return errors.New("an object went without an event")
	}
	return nil
}

// released notes that a peer has let go of an object itself.
func (r *referee) released(p *Peer, name string) { delete(r.views[p].holding, name) }

func (r *referee) checkLocks(p *Peer) error {
	for name, spawner := range r.locks {
		if o := p.Object(name); o != nil && o.Held() && o.Mine() && p != spawner && r.room.Peer(spawner.Name()) == spawner && !r.mail.parted(p, spawner) {
			return fmt.Errorf("it holds %s, which is locked to %s", name, spawner.Name())
		}
	}
	return nil
}

// wrongHosts says why the hosts are not yet as many as they should be, with
// every loose object.
func (r *referee) wrongHosts() error {
	hosts := r.room.Peers[0].Hosts()
	if want := (authority.Quota{Floor: 5, Share: 0.2}).Seats(len(r.room.Peers)); len(hosts) != want {
		return fmt.Errorf("there are %d hosts, not %d", len(hosts), want)
	}
	if far := r.room.Peers[0].Object("far"); far != nil && !far.Held() && !slices.Contains(hosts, far.Owner()) {
		return fmt.Errorf("a loose object stays with %s, who is no host", far.Owner())
	}
	return nil
}

// wrongLocks says which locked object has yet to return to its spawner.
func (r *referee) wrongLocks() error {
	world := r.room.Peers[0]
	for name, spawner := range r.locks {
		if o := world.Object(name); o != nil && r.room.Peer(spawner.Name()) == spawner && o.Owner() != spawner.Name() {
			return fmt.Errorf("%s is locked to %s, and %s has it", name, spawner.Name(), o.Owner())
		}
	}
	return nil
}

// census checks that the agreed world has all that the survivors knew of and
// nobody despawned, and nothing that they despawned.
func (r *referee) census() error {
	world := r.room.Peers[0]
	for _, p := range r.room.Peers {
		for name := range r.views[p].known {
			if world.Object(name) == nil && r.despawner[name] == nil {
				return fmt.Errorf("%s is lost", name)
			}
		}
		for name, despawners := range r.despawner {
			if world.Object(name) != nil && slices.Contains(despawners, p) {
				return fmt.Errorf("%s is still there after %s despawned it", name, p.Name())
			}
		}
	}
	return nil
}
