package collide

// feature is what two polytopes rest on: crossing edges, or a face of one of them.
type feature uint8

const (
	onEdges feature = iota
	onFaceA
	onFaceB
)

// reference chooses among the best pair of edges and the best face of each shape, given their axes and gaps.
func (c *Collider) reference(axis, normalA, normalB vec, gapEdges, gapA, gapB int64) feature {
	if gapEdges <= max(gapA, gapB)+edgeBias {
		if gapB > gapA+faceBias {
			return onFaceB
		}
		return onFaceA
	}
	// An edge that lies across a face leaves it at two edges. With a point at only the
	// deeper of them, the shapes would rock from one to the other for ever.
	switch alongA, alongB := axis.Dot(normalA), axis.Dot(normalB); {
	case !c.PreferFaces || max(alongA, alongB) < nearlyParallel:
		return onEdges
	case alongB > alongA:
		return onFaceB
	}
	return onFaceA
}
