package arena

import (
	"hash/fnv"
	"maps"
	"slices"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// definition is what an object was made from. It never changes.
type definition struct {
	body   scene.Body
	source []byte // body as JSON
	digest uint64
}

func define(body scene.Body, source []byte) *definition {
	return &definition{body, source, digest(source)}
}

func digest(b []byte) uint64 {
	h := fnv.New64a()
	h.Write(b)
	return h.Sum64()
}

// member is an object, apart from what physics knows of it.
type member struct {
	*definition
	id physics.BodyID
	// owner is its driver, or else whoever last drove or spawned it and is still
	// in the room.
	owner string
	held  bool
}

// cast lists the objects in the order in which they were made. Few ticks change
// it, so checkpoints share it until one does.
type cast struct {
	members []member
	index   map[string]int
	digest  uint64 // zero until it is worked out
}

func newCast() *cast { return &cast{index: map[string]int{}} }

func (c *cast) clone() *cast {
	return &cast{members: slices.Clone(c.members), index: maps.Clone(c.index)}
}

// find returns nil if there is no such object.
func (c *cast) find(name string) *member {
	if i, ok := c.index[name]; ok {
		return &c.members[i]
	}
	return nil
}

func (c *cast) add(m member) {
	c.index[m.body.Name] = len(c.members)
	c.members = append(c.members, m)
}

func (c *cast) remove(name string) {
	at := c.index[name]
	delete(c.index, name)
	c.members = slices.Delete(c.members, at, at+1)
	for i, m := range c.members[at:] {
		c.index[m.body.Name] = at + i
	}
}

func (c *cast) hash() uint64 {
	if c.digest == 0 {
		var b []byte
		for _, m := range c.members {
			b = m.appendState(wire.AppendUint64(b, m.digest))
		}
		c.digest = digest(b)
	}
	return c.digest
}

func (m member) appendState(b []byte) []byte {
	var held byte
	if m.held {
		held = 1
	}
	return append(wire.AppendString(wire.AppendUint64(b, m.id.Bits()), m.owner), held)
}
