package packet

import (
	"fmt"
	"math"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
)

func appendIDs[ID ~uint64](b []byte, ids []ID) []byte {
	b = wire.AppendCount(b, len(ids))
	for _, id := range ids {
		b = wire.AppendUint64(b, uint64(id))
	}
	return b
}

func readIDs[ID ~uint64](r *wire.Reader) []ID {
	ids := make([]ID, r.Count(MaxIDs))
	for i := range ids {
		ids[i] = ID(r.Uint64())
	}
	return ids
}

func appendFloats(b []byte, values ...float64) []byte {
	for _, v := range values {
		b = wire.AppendFloat64(b, v)
	}
	return b
}

func readFinite(r *wire.Reader) float64 {
	v := r.Float64()
	if math.IsNaN(v) || math.IsInf(v, 0) {
		r.Fail(fmt.Errorf("%w: %v is not a finite number", ErrMalformed, v))
		return 0
	}
	return v
}

func readVec(r *wire.Reader) geom.Vec3 { return geom.Vec3{readFinite(r), readFinite(r), readFinite(r)} }
