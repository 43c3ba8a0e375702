package recording

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/scene"
)

// steps is the units in a metre, in a quaternion's 1, in a m/s and in a rad/s.
const steps = 1 << 14

// quantised is a motion's position, rotation, velocity and spin, in steps.
type quantised [13]int64

func quantise(m geom.Motion) (quantised, error) {
	var q quantised
	i := 0
	for _, part := range [...][]float64{m.Pos[:], m.Rot[:], m.Vel[:], m.Spin[:]} {
		for _, f := range part {
			if !(math.Abs(f) <= maxMagnitude) {
				return q, fmt.Errorf("its motion holds %g", f)
			}
			q[i] = int64(math.Round(f * steps))
			i++
		}
	}
	return q, nil
}

func (q quantised) motion() geom.Motion {
	var f [len(q)]float64
	for i, n := range q {
		f[i] = float64(n) / steps
	}
	return geom.Motion{Pos: geom.Vec3(f[:3]), Rot: geom.Quat(f[3:7]).Normalize(), Vel: geom.Vec3(f[7:10]), Spin: geom.Vec3(f[10:])}
}

// item is an object as a recording holds it.
type item struct {
	body         *scene.Body
	source       []byte // body as JSON
	owner        string
	held, asleep bool
	motion       quantised
	state        uint16
	data         []byte
	parent       string
	grounded     bool
}

// The bits of the byte that begins a change to an item.
const (
	isHeld byte = 1 << iota
	isAsleep
	hasMotion
	hasOwner
	hasState
	hasData
	isGrounded
	hasParent
)

func bit(flag byte, set bool) byte {
	if set {
		return flag
	}
	return 0
}

func (it *item) flags() byte {
	return bit(isHeld, it.held) | bit(isAsleep, it.asleep) | bit(isGrounded, it.grounded)
}

// changeFrom returns the first byte of a change, which equals old.flags() if there is none.
func (it *item) changeFrom(old *item) byte {
	return it.flags() | bit(hasMotion, it.motion != old.motion) | bit(hasOwner, it.owner != old.owner) |
		bit(hasState, it.state != old.state) | bit(hasData, !bytes.Equal(it.data, old.data)) | bit(hasParent, it.parent != old.parent)
}

func (it *item) appendChange(b []byte, old *item) []byte {
	change := it.changeFrom(old)
	b = append(b, change)
	if change&hasMotion != 0 {
		for i, n := range it.motion {
			b = wire.AppendVarint(b, n-old.motion[i])
		}
	}
	if change&hasOwner != 0 {
		b = wire.AppendString(b, it.owner)
	}
	if change&hasState != 0 {
		b = wire.AppendUint16(b, it.state)
	}
	if change&hasData != 0 {
		b = wire.AppendBytes(b, it.data)
	}
	if change&hasParent != 0 {
		b = wire.AppendString(b, it.parent)
	}
	return b
}

func (it *item) readChange(r *wire.Reader) {
	change := r.Byte()
	it.held, it.asleep, it.grounded = change&isHeld != 0, change&isAsleep != 0, change&isGrounded != 0
	if change&hasMotion != 0 {
		for i := range it.motion {
			it.motion[i] += r.Varint()
		}
	}
	if change&hasOwner != 0 {
		it.owner = r.String(maxName)
	}
	if change&hasState != 0 {
		it.state = r.Uint16()
	}
	if change&hasData != 0 {
		it.data = append([]byte(nil), r.Bytes(maxData)...)
	}
	if change&hasParent != 0 {
		it.parent = r.String(maxName)
	}
}

// room is a frame as a recording holds it, its items oldest first.
type room struct {
	time   time.Duration
	peers  []string
	items  []item
	values values
}

// appendFrame appends the way from old to r. The items of r must be those of old
// but for the removed, which ascend, and then any new ones.
func (r *room) appendFrame(b []byte, old *room, removed []int) []byte {
	b = wire.AppendUvarint(b, uint64(r.time))
	if slices.Equal(r.peers, old.peers) {
		b = wire.AppendCount(b, 0)
	} else {
		b = wire.AppendCount(b, len(r.peers)+1)
		for _, name := range r.peers {
			b = wire.AppendString(b, name)
		}
	}

	// Each of the two lists gives the distance to its next item, and ends in 0.
	last := -1
	for _, i := range removed {
		b, last = wire.AppendCount(b, i-last), i
	}
	b = wire.AppendCount(b, 0)
	last = -1
	from := 0 // in old.items
	for i := range r.items {
		for len(removed) > 0 && removed[0] == from {
			removed, from = removed[1:], from+1
		}
		switch it := &r.items[i]; {
		case from >= len(old.items):
			b, last = it.appendChange(wire.AppendBytes(wire.AppendCount(b, i-last), it.source), &item{}), i
		case it.changeFrom(&old.items[from]) != old.items[from].flags():
			b, last = it.appendChange(wire.AppendCount(b, i-last), &old.items[from]), i
		}
		from++
	}
	return appendValues(wire.AppendCount(b, 0), r.values, old.values)
}

var errNoItem = errors.New("a frame names an object that does not exist")

// readFrame applies what appendFrame wrote. It gets definitions from define.
func (r *room) readFrame(in *wire.Reader, version int, define func(source []byte) (*scene.Body, error)) error {
	r.time = time.Duration(in.Uvarint())
	if n := in.Count(maxPeers + 1); n > 0 {
		r.peers = nil
		for range n - 1 {
			r.peers = append(r.peers, in.String(maxName))
		}
	}
	r.readRemovals(in)
	for i, gap := -1, in.Count(maxObjects); gap > 0; gap = in.Count(maxObjects) {
		if i += gap; i > len(r.items) || i >= maxObjects {
			return errNoItem
		}
		if i == len(r.items) {
			body, err := define(in.Bytes(scene.MaxFileSize))
			if err != nil {
				return errors.Join(in.Err(), err)
			}
			r.items = append(r.items, item{body: body})
		}
		r.items[i].readChange(in)
	}
	if version >= 2 {
		r.values = readValues(in, r.values)
	}
	return in.Err()
}

func (r *room) readRemovals(in *wire.Reader) {
	i := -1
	for gap := in.Count(maxObjects); gap > 0; gap = in.Count(maxObjects) {
		if i += gap; i >= len(r.items) {
			in.Fail(errNoItem)
			break
		}
		r.items[i].body = nil
	}
	if i >= 0 {
		r.items = slices.DeleteFunc(r.items, func(it item) bool { return it.body == nil })
	}
}
