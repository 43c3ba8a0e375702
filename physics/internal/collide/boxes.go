package collide

import (
	"math"

	"github.com/baton/baton/physics/internal/qmath"
)

// greatest returns the greatest part of v and its axis.
func greatest(v vec) (axis int, part int64) {
	switch {
	case v.Y >= v.X && v.Y >= v.Z:
		return 1, v.Y
	case v.X >= v.Z:
		return 0, v.X
	}
	return 2, v.Z
}

// withSign returns x, negated if sign is negative.
func withSign(x, sign int64) int64 { return (x ^ sign>>63) - sign>>63 }

// box is a box in the space of the first of a pair.
type box struct {
	centre vec
	axes   [3]vec
	half   [3]int64
}

// boxes collides a box at the origin with one that has the given centre and axes.
func (c *Collider) boxes(halfA, halfB, centre vec, axes *qmath.Mat, margin int64, m *Manifold) {
	abs := qmath.Mat{X: axes.X.Abs(), Y: axes.Y.Abs(), Z: axes.Z.Abs()}
	fromB := axes.Unapply(centre)
	faceA, gapA := greatest(centre.Abs().Sub(halfA).Sub(abs.Apply(halfB)))
	faceB, gapB := greatest(fromB.Abs().Sub(halfB).Sub(abs.Unapply(halfA)))
	normalA := qmath.Along(faceA, withSign(qmath.Unit, centre.At(faceA)))
	normalB := axes.Col(faceB).Times(withSign(1, fromB.At(faceB)))
	if m.Axis, m.Gap = normalA, gapA; m.separate(normalB, gapB, margin) {
		return
	}
	a := box{axes: [3]vec{{X: qmath.Unit}, {Y: qmath.Unit}, {Z: qmath.Unit}}, half: [3]int64{halfA.X, halfA.Y, halfA.Z}}
	b := box{centre, [3]vec{axes.X, axes.Y, axes.Z}, [3]int64{halfB.X, halfB.Y, halfB.Z}}
	alongA, alongB, gapEdges := bestBoxEdges(halfA, &b, m.Gap-edgeBias)
	var axis vec
	if gapEdges > math.MinInt64 {
		axis, _ = a.axes[alongA].Cross(b.axes[alongB]).Normalize()
		axis = axis.Times(withSign(1, axis.Dot(centre)))
		if m.separate(axis, gapEdges, margin) {
			return
		}
	}
	switch c.reference(axis, normalA, normalB, gapEdges, gapA, gapB) {
	case onEdges:
	case onFaceB:
		c.faceAndBox(&b, faceB, normalB.Neg(), &a, margin, m)
		m.swapFace()
	default:
		c.faceAndBox(&a, faceA, normalA, &b, margin, m)
	}
	if m.Count == 0 && gapEdges > math.MinInt64 {
		edgeA, edgeB := a.edge(alongA, axis), b.edge(alongB, axis.Neg())
		m.cross(&edgeA, &edgeB, axis, gapEdges)
	}
}

// bestBoxEdges returns the directions of the crossing edges that lie farthest
// apart, with a gap of math.MinInt64 if none lie farther than floor.
func bestBoxEdges(half vec, b *box, floor int64) (alongA, alongB int, gap int64) {
	gap = math.MinInt64
	for j, d := range b.axes {
		next, last := (j+1)%3, (j+2)%3
		abs := d.Abs()
		reachA := vec{X: half.Y*abs.Z + half.Z*abs.Y, Y: half.Z*abs.X + half.X*abs.Z, Z: half.X*abs.Y + half.Y*abs.X}
		reachB := b.axes[last].Abs().Times(b.half[next]).Add(b.axes[next].Abs().Times(b.half[last]))
		// Each part is a gap times the sine between the edges.
		scaled := b.centre.WideCross(d).Abs().Sub(reachA).Sub(reachB)
		for i := range 3 {
			// A sine is at most 1, so most overlaps lose without a square root.
			if scaled.At(i) <= min(floor, 0)<<qmath.RatioBits {
				continue
			}
			sine := d.Sub(qmath.Along(i, d.At(i))).Len()
			if apart := qmath.Div(scaled.At(i), max(sine, minEdgeSine)); sine > minEdgeSine && apart > floor {
				alongA, alongB, gap, floor = i, j, apart, apart
			}
		}
	}
	return alongA, alongB, gap
}

// edge returns the edge along one axis that lies farthest in a direction.
func (b *box) edge(along int, direction vec) segment {
	centre := b.centre
	for i, axis := range b.axes {
		if i != along {
			centre = centre.Add(axis.Scale(withSign(b.half[i], axis.Dot(direction))))
		}
	}
	return newCore(centre, b.axes[along], b.half[along])
}

// faceAndBox finds the points where the box b lies over the face of a that has the given normal.
func (c *Collider) faceAndBox(a *box, face int, normal vec, b *box, margin int64, m *Manifold) {
	lean := vec{X: b.axes[0].Dot(normal), Y: b.axes[1].Dot(normal), Z: b.axes[2].Dot(normal)}
	incident, _ := greatest(lean.Abs())
	next, last := (incident+1)%3, (incident+2)%3
	middle := b.centre.Sub(b.axes[incident].Scale(withSign(b.half[incident], lean.At(incident))))
	u, v := b.axes[next].Scale(b.half[next]), b.axes[last].Scale(b.half[last])
	p := &c.polygon
	p.corners = append(p.corners[:0], middle.Add(u).Add(v), middle.Sub(u).Add(v), middle.Sub(u).Sub(v), middle.Add(u).Sub(v))
	for i, side := range a.axes {
		if i == face {
			continue
		}
		centre := side.Dot(a.centre)
		off, spread := side.Dot(middle)-centre, qmath.Abs(side.Dot(u))+qmath.Abs(side.Dot(v))
		if off+spread > a.half[i] {
			p.clip(side, a.half[i]+centre)
		}
		if spread-off > a.half[i] {
			p.clip(side.Neg(), a.half[i]-centre)
		}
	}
	p.rest(normal, normal.Dot(a.centre)+a.half[face], margin, m)
}
