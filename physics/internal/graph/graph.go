// Package graph keeps, for each body, the list of pairs or joints that it is part of.
//
// The order of a list depends on history. Callers must sort it, or not care.
package graph

// An end is one side of an edge: twice the edge's number, plus the side, plus 1 so that 0 is none.
type end int32

type link struct {
	other          int32
	next, previous end
}

type node struct {
	first  end
	degree int32
}

// Graph joins numbered nodes with numbered edges. The zero value is empty.
type Graph struct {
	nodes []node
	links []link // by end
}

// CopyFrom makes g the same as from, reusing its storage.
func (g *Graph) CopyFrom(from *Graph) {
	g.nodes, g.links = append(g.nodes[:0], from.nodes...), append(g.links[:0], from.links...)
}

// Link adds an edge between two nodes.
func (g *Graph) Link(edge, a, b int32) {
	for len(g.nodes) <= int(max(a, b)) {
		g.nodes = append(g.nodes, node{})
	}
	for len(g.links) <= int(2*edge+2) {
		g.links = append(g.links, link{})
	}
	g.push(a, b, end(2*edge+1))
	g.push(b, a, end(2*edge+2))
}

func (g *Graph) push(at, other int32, e end) {
	n := &g.nodes[at]
	g.links[e] = link{other: other, next: n.first}
	g.links[n.first].previous = e
	n.first = e
	n.degree++
}

// Unlink removes an edge.
func (g *Graph) Unlink(edge int32) {
	a, b := end(2*edge+1), end(2*edge+2)
	g.pull(g.links[b].other, a)
	g.pull(g.links[a].other, b)
}

func (g *Graph) pull(at int32, e end) {
	l := g.links[e]
	g.links[l.next].previous = l.previous
	if l.previous == 0 {
		g.nodes[at].first = l.next
	} else {
		g.links[l.previous].next = l.next
	}
	g.nodes[at].degree--
}

// Degree counts a node's edges.
func (g *Graph) Degree(at int32) int32 {
	if int(at) >= len(g.nodes) {
		return 0
	}
	return g.nodes[at].degree
}

// Edges yields each edge of a node, with the node at its other end.
func (g *Graph) Edges(at int32) func(yield func(edge, other int32) bool) {
	return func(yield func(edge, other int32) bool) {
		if int(at) >= len(g.nodes) {
			return
		}
		for e := g.nodes[at].first; e != 0 && yield(int32(e-1)>>1, g.links[e].other); {
			e = g.links[e].next
		}
	}
}

// AppendBetween appends the edges that join two nodes.
func (g *Graph) AppendBetween(dst []int32, a, b int32) []int32 {
	if g.Degree(a) > g.Degree(b) {
		a, b = b, a
	}
	for edge, other := range g.Edges(a) {
		if other == b {
			dst = append(dst, edge)
		}
	}
	return dst
}
