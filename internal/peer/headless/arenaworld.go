package headless

import (
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/rollback/arena"
	"github.com/baton/baton/scene"
)

// arenaWorld reads an arena in the protocol's terms.
type arenaWorld struct{ world *arena.Arena }

// state fills in all but the peers and hosts.
func (a arenaWorld) state(s *protocol.State, names []string) {
	*s = protocol.State{Time: a.world.Time(), Clock: a.world.Time(), Objects: s.Objects[:0]}
	add := func(o arena.Object) {
		s.Objects = append(s.Objects, protocol.Object{
			Name: o.Body.Name, Owner: o.Owner, Held: o.Held, Asleep: o.Asleep, Word: o.Body.State, Data: o.Body.Data,
			Motion: o.Motion, Shown: o.Shown, ShownTime: s.Time, Character: o.Body.Character != nil, Grounded: o.Grounded,
		})
	}
	for _, name := range names {
		if object, ok := a.world.Object(name, 1); ok {
			add(object)
		}
	}
	if names == nil {
		for object := range a.world.Objects(1) {
			if !object.Body.Static() {
				add(object)
			}
		}
	}
}

func (a arenaWorld) Body(name string) (scene.Body, bool) {
	if object, ok := a.world.Object(name, 1); ok {
		return *object.Body, true
	}
	return scene.Body{}, false
}

func (a arenaWorld) Bodies() (bodies []scene.Body) {
	for object := range a.world.Objects(1) {
		bodies = append(bodies, *object.Body)
	}
	return bodies
}
