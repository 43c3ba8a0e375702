package collide

import "github.com/baton/baton/physics/internal/qmath"

// polygon is a face that is being cut down to the part that lies over another.
type polygon struct {
	corners, spare []vec
	points         []Point
}

// clip keeps the part that lies behind a plane.
func (p *polygon) clip(normal vec, offset int64) {
	if len(p.corners) == 0 {
		return
	}
	kept := p.spare[:0]
	from := p.corners[len(p.corners)-1]
	outFrom := normal.Dot(from) - offset
	for _, to := range p.corners {
		outTo := normal.Dot(to) - offset
		if outFrom < 0 && outTo > 0 || outFrom > 0 && outTo < 0 {
			kept = append(kept, from.Lerp(to, qmath.Fraction(outFrom, outFrom-outTo)))
		}
		if outTo <= 0 {
			kept = append(kept, to)
		}
		from, outFrom = to, outTo
	}
	p.corners, p.spare = kept, p.corners
}

// rest makes m of the corners that lie within margin of a plane.
func (p *polygon) rest(normal vec, offset, margin int64, m *Manifold) {
	points := p.points[:0]
	for _, corner := range p.corners {
		if separation := normal.Dot(corner) - offset; separation <= margin {
			points = append(points, Point{corner, separation})
		}
	}
	p.points, m.Normal = points, normal
	if len(points) <= MaxPoints {
		m.Count = copy(m.Points[:], points)
	} else {
		reduce(points, m)
	}
}

// reduce keeps the deepest point, and the three that span most area with it.
func reduce(points []Point, m *Manifold) {
	// A slight slope makes the same point win each time among those about as deep.
	slope := m.Normal.Perpendicular()
	slope = slope.Add(m.Normal.Cross(slope).Shr(1)).Shr(9)
	first := &points[0]
	for i := range points {
		if p := &points[i]; p.Separation-first.Separation < slope.Dot(p.Position.Sub(first.Position)) {
			first = p
		}
	}
	var second, left, right *Point
	var farthest, mostLeft, mostRight int64
	for i := range points {
		if d := points[i].Position.Sub(first.Position); d.WideDot(d) >= farthest || second == nil {
			second, farthest = &points[i], d.WideDot(d)
		}
	}
	across := m.Normal.Cross(second.Position.Sub(first.Position))
	for i := range points {
		switch area := across.WideDot(points[i].Position.Sub(first.Position)); {
		case &points[i] == second:
		case area > mostLeft:
			left, mostLeft = &points[i], area
		case area < mostRight:
			right, mostRight = &points[i], area
		}
	}
	m.Count = 0
	for _, p := range [MaxPoints]*Point{first, second, left, right} {
		if p != nil {
			m.add(p.Position, p.Separation)
		}
	}
}
