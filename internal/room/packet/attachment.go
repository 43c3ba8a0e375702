package packet

import (
	"math"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
)

// Attachment is the content of the register that says what carries an object.
type Attachment struct {
	Parent authority.ObjectID
	geom.Pose
	Seat int // −1 for none
}

// Encode returns the register's value.
func (a Attachment) Encode() string {
	b := appendFloats(appendFloats(wire.AppendUint64(nil, uint64(a.Parent)), a.Pos[:]...), a.Rot[:]...)
	return string(wire.AppendCount(b, a.Seat+1))
}

// DecodeAttachment is the inverse of [Attachment.Encode].
func DecodeAttachment(value string) (Attachment, error) {
	r := wire.NewReader([]byte(value))
	a := Attachment{Parent: authority.ObjectID(r.Uint64())}
	a.Pos, a.Rot, a.Seat = readVec(r), geom.Quat{readFinite(r), readFinite(r), readFinite(r), readFinite(r)}, r.Count(math.MaxUint8)-1
	if size := (geom.Vec3{a.Rot[0], a.Rot[1], a.Rot[2]}).Len(); math.Abs(math.Hypot(size, a.Rot[3])-1) > 1e-6 {
		r.Fail(ErrMalformed)
	}
	return a, r.Err()
}
