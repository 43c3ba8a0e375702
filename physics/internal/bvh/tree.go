// Package bvh is a tree of bounding boxes, for the broad phase and for meshes.
//
// The shape of a tree depends on its history, and so does the order in which a
// query finds items. Callers must sort what they find, or not care.
package bvh

import (
	"cmp"
	"slices"
)

// none is the index of no node. Node 0 is never used, so the zero Tree is empty.
const none = 0

type node struct {
	box      Box
	children [2]int32 // a leaf has none, and keeps its item in the second
	parent   int32    // or the next free node
	height   int32
}

func (n *node) isLeaf() bool { return n.children[0] == none }

// Tree holds numbered items, each with a box. The zero value is empty.
type Tree struct {
	nodes      []node
	root, free int32
}

// CopyFrom makes t the same as from, reusing its storage.
func (t *Tree) CopyFrom(from *Tree) {
	t.nodes, t.root, t.free = append(t.nodes[:0], from.nodes...), from.root, from.free
}

// Build returns a tree of the items 0 to len(boxes)−1, split at medians.
func Build(boxes []Box) Tree {
	items := make([]int32, len(boxes))
	for i := range items {
		items[i] = int32(i)
	}
	t := Tree{nodes: make([]node, 1, 2*len(boxes)+1)}
	if len(items) > 0 {
		t.root = t.build(boxes, items)
	}
	return t
}

func (t *Tree) build(boxes []Box, items []int32) int32 {
	bounds := boxes[items[0]]
	if len(items) == 1 {
		return t.allocate(node{box: bounds, children: [2]int32{none, items[0]}})
	}
	for _, item := range items {
		bounds.setUnion(&bounds, &boxes[item])
	}
	size, axis := bounds.Max.Vec().Sub(bounds.Min.Vec()), 0
	for i := range 3 {
		if size.At(i) > size.At(axis) {
			axis = i
		}
	}
	middle := func(item int32) int64 { return boxes[item].Min.Vec().Add(boxes[item].Max.Vec()).At(axis) }
	slices.SortFunc(items, func(a, b int32) int { return cmp.Compare(middle(a), middle(b)) })
	index := t.allocate(node{})
	t.adopt(index, 0, t.build(boxes, items[:len(items)/2]))
	t.adopt(index, 1, t.build(boxes, items[len(items)/2:]))
	t.refit(index)
	return index
}

func (t *Tree) allocate(n node) int32 {
	if index := t.free; index != none {
		t.free, t.nodes[index] = t.nodes[index].parent, n
		return index
	}
	if len(t.nodes) == 0 {
		t.nodes = append(t.nodes, node{})
	}
	t.nodes = append(t.nodes, n)
	return int32(len(t.nodes) - 1)
}

func (t *Tree) release(index int32) { t.nodes[index].parent, t.free = t.free, index }

func (t *Tree) adopt(parent int32, side int, child int32) {
	t.nodes[parent].children[side], t.nodes[child].parent = child, parent
}

// replace puts a node where old hangs.
func (t *Tree) replace(old, with int32) {
	switch parent := t.nodes[old].parent; {
	case parent == none:
		t.root, t.nodes[with].parent = with, none
	case t.nodes[parent].children[0] == old:
		t.adopt(parent, 0, with)
	default:
		t.adopt(parent, 1, with)
	}
}

// Insert adds an item and returns its leaf, which is never 0.
func (t *Tree) Insert(box Box, item int32) int32 {
	leaf := t.allocate(node{box: box, children: [2]int32{none, item}})
	if t.root == none {
		t.root = leaf
	} else {
		t.attach(leaf, t.root)
	}
	return leaf
}

// Remove takes a leaf out.
func (t *Tree) Remove(leaf int32) {
	if leaf == t.root {
		t.root = none
	} else {
		t.detach(leaf)
	}
	t.release(leaf)
}

// Move gives a leaf a new box.
func (t *Tree) Move(leaf int32, box Box) {
	t.nodes[leaf].box = box
	parent := t.nodes[leaf].parent
	if parent == none || t.nodes[parent].box.Contains(&box) {
		return
	}
	// Bodies move a little at a time, so the new place is sought from near the old.
	near := t.detach(leaf)
	for t.nodes[near].parent != none && !t.nodes[near].box.Contains(&box) {
		near = t.nodes[near].parent
	}
	t.attach(leaf, near)
}

// detach unhooks a leaf that is not the root, and returns its sibling.
func (t *Tree) detach(leaf int32) int32 {
	parent := t.nodes[leaf].parent
	sibling := t.nodes[parent].children[0] + t.nodes[parent].children[1] - leaf
	t.replace(parent, sibling)
	t.release(parent)
	t.repair(t.nodes[sibling].parent)
	return sibling
}

// attach pairs a leaf with the node, at or under from, that it enlarges least.
func (t *Tree) attach(leaf, from int32) {
	box := t.nodes[leaf].box
	for !t.nodes[from].isLeaf() {
		n := &t.nodes[from]
		here := n.box.Girth()
		left, right := t.costUnder(n.children[0], &box), t.costUnder(n.children[1], &box)
		if here < min(left, right) {
			break
		}
		from = n.children[0]
		if right < left {
			from = n.children[1]
		}
	}
	parent := t.allocate(node{height: -1})
	t.replace(from, parent)
	t.adopt(parent, 0, from)
	t.adopt(parent, 1, leaf)
	t.repair(parent)
}

// costUnder is the least girth that the tree gains if box goes under a node.
func (t *Tree) costUnder(index int32, box *Box) int64 {
	n := &t.nodes[index]
	if n.isLeaf() {
		return n.box.girthWith(box)
	}
	return n.box.girthWith(box) - n.box.Girth() + box.Girth()
}

func (t *Tree) refit(index int32) {
	n := &t.nodes[index]
	left, right := &t.nodes[n.children[0]], &t.nodes[n.children[1]]
	n.box.setUnion(&left.box, &right.box)
	n.height = 1 + max(left.height, right.height)
}

// repair refits and improves the nodes from index up, as far as they change.
func (t *Tree) repair(index int32) {
	for index != none {
		n := &t.nodes[index]
		box, height := n.box, n.height
		t.rotate(index)
		t.refit(index)
		if n.height == height && n.box == box {
			return
		}
		index = n.parent
	}
}

// rotate swaps a child with a grandchild if that shrinks the tree, or if the
// tree has grown so lopsided there that queries would be slow.
func (t *Tree) rotate(index int32) {
	const maxLean = 6
	n := &t.nodes[index]
	var bestGain int64
	bestSide, bestGrandchild := -1, 0
	for side := range 2 {
		inner, outer := &t.nodes[n.children[side]], &t.nodes[n.children[1-side]]
		if inner.isLeaf() {
			continue
		}
		if inner.height > outer.height+maxLean {
			bestSide, bestGrandchild = side, 0
			if t.nodes[inner.children[1]].height > t.nodes[inner.children[0]].height {
				bestGrandchild = 1
			}
			break
		}
		for grandchild := range 2 {
			gain := inner.box.Girth() - outer.box.girthWith(&t.nodes[inner.children[1-grandchild]].box)
			if gain > bestGain {
				bestGain, bestSide, bestGrandchild = gain, side, grandchild
			}
		}
	}
	if bestSide < 0 {
		return
	}
	inner, outer := n.children[bestSide], n.children[1-bestSide]
	t.adopt(index, 1-bestSide, t.nodes[inner].children[bestGrandchild])
	t.adopt(inner, bestGrandchild, outer)
	t.refit(inner)
}

// AppendOverlapping appends the items whose boxes overlap box.
func (t *Tree) AppendOverlapping(dst []int32, box *Box) []int32 {
	if t.root == none || !t.nodes[t.root].box.Overlaps(box) {
		return dst
	}
	var storage [64]int32
	stack, nodes := append(storage[:0], t.root), t.nodes
	for len(stack) > 0 {
		n := &nodes[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		if n.isLeaf() {
			dst = append(dst, n.children[1])
			continue
		}
		if nodes[n.children[0]].box.Overlaps(box) {
			stack = append(stack, n.children[0])
		}
		if nodes[n.children[1]].box.Overlaps(box) {
			stack = append(stack, n.children[1])
		}
	}
	return dst
}

// AppendAlong appends the items whose boxes the path may touch.
func (t *Tree) AppendAlong(dst []int32, path *Path) []int32 {
	if t.root == none {
		return dst
	}
	var storage [64]int32
	for stack := append(storage[:0], t.root); len(stack) > 0; {
		n := &t.nodes[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		switch {
		case !path.meets(&n.box):
		case n.isLeaf():
			dst = append(dst, n.children[1])
		default:
			stack = append(stack, n.children[0], n.children[1])
		}
	}
	return dst
}
