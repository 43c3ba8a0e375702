package bvh

import "github.com/baton/baton/physics/internal/qmath"

// cellShift turns a measure into cells of 1/512 m. With that cell, the distance
// between any two points of the world fits 32 bits.
const cellShift = 11

// Box is an upright box of whole cells.
type Box struct{ Min, Max qmath.Vec32 }

// Around returns the least Box that holds the space between two corners, given in measures.
func Around(low, high qmath.Vec) Box {
	return Box{low.Shr(cellShift).Pack(), high.Add(qmath.Splat(1<<cellShift - 1)).Shr(cellShift).Pack()}
}

// Corners returns the box's corners in measures.
func (b *Box) Corners() (low, high qmath.Vec) {
	return b.Min.Vec().Times(1 << cellShift), b.Max.Vec().Times(1 << cellShift)
}

// Overlaps reports whether the boxes share a point.
func (b *Box) Overlaps(c *Box) bool {
	return (c.Max.X-b.Min.X)|(c.Max.Y-b.Min.Y)|(c.Max.Z-b.Min.Z)|
		(b.Max.X-c.Min.X)|(b.Max.Y-c.Min.Y)|(b.Max.Z-c.Min.Z) >= 0
}

// Contains reports whether c lies within b.
func (b *Box) Contains(c *Box) bool {
	return (c.Min.X-b.Min.X)|(c.Min.Y-b.Min.Y)|(c.Min.Z-b.Min.Z)|
		(b.Max.X-c.Max.X)|(b.Max.Y-c.Max.Y)|(b.Max.Z-c.Max.Z) >= 0
}

// Girth is the sum of the box's three edges, in cells.
func (b *Box) Girth() int64 {
	return int64(b.Max.X-b.Min.X) + int64(b.Max.Y-b.Min.Y) + int64(b.Max.Z-b.Min.Z)
}

func (b *Box) setUnion(c, d *Box) {
	b.Min = qmath.Vec32{X: min(c.Min.X, d.Min.X), Y: min(c.Min.Y, d.Min.Y), Z: min(c.Min.Z, d.Min.Z)}
	b.Max = qmath.Vec32{X: max(c.Max.X, d.Max.X), Y: max(c.Max.Y, d.Max.Y), Z: max(c.Max.Z, d.Max.Z)}
}

// girthWith is the girth of the box round b and c.
func (b *Box) girthWith(c *Box) int64 {
	return int64(max(b.Max.X, c.Max.X)-min(b.Min.X, c.Min.X)) +
		int64(max(b.Max.Y, c.Max.Y)-min(b.Min.Y, c.Min.Y)) +
		int64(max(b.Max.Z, c.Max.Z)-min(b.Min.Z, c.Min.Z))
}

// Path is a box that moves in a straight line.
type Path struct {
	bounds         Box
	start, advance qmath.Vec // twice the centre at the start, and the way, in cells
	size           qmath.Vec
}

// NewPath returns the path of the box between two corners as it moves, all in measures.
func NewPath(low, high, move qmath.Vec) Path {
	const rounding = 6 // cells that cover the error of the rounded way
	box := Around(low, high)
	return Path{
		bounds:  Around(low.Min(low.Add(move)), high.Max(high.Add(move))),
		start:   box.Min.Vec().Add(box.Max.Vec()),
		advance: move.Shr(cellShift),
		size:    box.Max.Vec().Sub(box.Min.Vec()).Add(qmath.Splat(rounding)),
	}
}

// meets reports whether the path may touch b, by separating axes.
func (p *Path) meets(b *Box) bool {
	if !p.bounds.Overlaps(b) {
		return false
	}
	size := b.Max.Vec().Sub(b.Min.Vec()).Add(p.size)
	off := b.Min.Vec().Add(b.Max.Vec()).Sub(p.start).WideCross(p.advance).Abs()
	way := p.advance.Abs()
	return off.X <= size.Y*way.Z+size.Z*way.Y &&
		off.Y <= size.Z*way.X+size.X*way.Z &&
		off.Z <= size.X*way.Y+size.Y*way.X
}
