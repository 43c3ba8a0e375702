// Package prior holds what the snapshot codec knows about motion before it has
// seen any: one small integer network for each vector of a state.
//
// A network does not predict a value outright. The codec works out a few
// physical terms, such as "it keeps falling" or "it moves as its neighbour
// did". From their rough sizes the network says how much of each to believe,
// and how sure that is. So the tables hold no positions, sizes or scenes.
package prior

import (
	_ "embed"
	"encoding/binary"

	"github.com/baton/baton/compress/internal/entropy"
)

//go:generate go run ../train --out tables.bin
//go:embed tables.bin
var tables []byte

// Kind names a network by the vector that it predicts.
type Kind int

// The first two serve formats with poses only, the others those with velocities.
const (
	LoneRotation Kind = iota
	LonePosition
	Spin
	Rotation
	Velocity
	Position
	Kinds
)

// Shape gives a network's dimensions.
type Shape struct {
	Shared    int // features of the whole vector
	Terms     int // that the narrow bell's centre is a weighted sum of
	Planes    int // how many of the last terms come from planes
	WideTerms int // the leading terms, which are weighed again for the wide bell's
	Hidden    int // units, a multiple of 8
}

// Shapes holds the dimensions of each kind of network.
var Shapes = [Kinds]Shape{
	LoneRotation: {Shared: 20, Terms: 15, Planes: 1, WideTerms: 7, Hidden: 16},
	LonePosition: {Shared: 22, Terms: 18, Planes: 2, WideTerms: 7, Hidden: 16},
	Spin:         {Shared: 7, Terms: 6, WideTerms: 4, Hidden: 8},
	Rotation:     {Shared: 7, Terms: 7, Planes: 1, WideTerms: 3, Hidden: 8},
	Velocity:     {Shared: 7, Terms: 6, WideTerms: 4, Hidden: 8},
	Position:     {Shared: 7, Terms: 6, WideTerms: 4, Hidden: 8},
}

// Own counts the features of each component: one for each term, guide and plane,
// and the last two misses.
func (s Shape) Own() int { return s.Terms + 4 + s.Planes }

// The outputs: the bells' scales, these two, and the weights of the terms.
const (
	DoubtOutput = entropy.Bells + iota
	FaithOutput
	FirstWeight
)

// Outputs counts them.
func (s Shape) Outputs() int { return FirstWeight + s.Terms + s.WideTerms }

// EmbeddingSize is the length of Weights.Embedding.
func (s Shape) EmbeddingSize() int { return (s.Shared + s.Own()) * Levels * s.Hidden }

// HeadsSize is the length of Weights.Heads.
func (s Shape) HeadsSize() int { return 3 * (s.Hidden + 1) * s.Outputs() }

// The bounds of all shapes, and the fixed-point formats of the weights.
const (
	MaxShared  = 22
	MaxExtra   = 6
	MaxTerms   = 18
	MaxOutputs = 30
	MaxHidden  = 16

	Levels = 25 // values that a feature takes

	EmbeddingBits = 5  // fractional, also of a hidden unit
	HeadBits      = 11 // fractional
	outputBits    = EmbeddingBits + HeadBits

	// A scale's output is in units of two octaves, counted from ScaleOrigin.
	ScaleOrigin = 2

	// TermLimit bounds a term, in narrow widths plus half a step. A large term
	// that does not apply would otherwise need a weight of exactly zero.
	TermLimit = 8
)

// Weights is a network as it is stored.
type Weights struct {
	Embedding []int8  // by feature, level and hidden unit
	Heads     []int16 // by component, hidden unit (then a constant 1) and output
}

// Append appends the weights in the form of tables.bin.
func (w Weights) Append(dst []byte) []byte {
	for _, v := range w.Embedding {
		dst = append(dst, byte(v))
	}
	for _, v := range w.Heads {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(v))
	}
	return dst
}

// Nets holds the networks in use. Only the training program changes them.
var Nets = load(tables)

// Observe is nil except in the training program, where it sees each component
// that is coded and how far the value lay from the plain prediction.
var Observe func(kind Kind, component int, in *Input, offset int64)

// load reads the tables. Missing weights are zero, so that the training program
// still starts after a change of shapes.
func load(data []byte) (nets [Kinds]*Net) {
	next := func() (b byte) {
		if len(data) > 0 {
			b, data = data[0], data[1:]
		}
		return b
	}
	for kind, shape := range Shapes {
		w := Weights{make([]int8, shape.EmbeddingSize()), make([]int16, shape.HeadsSize())}
		for i := range w.Embedding {
			w.Embedding[i] = int8(next())
		}
		for i := range w.Heads {
			w.Heads[i] = int16(next()) | int16(next())<<8
		}
		nets[kind] = NewNet(shape, w)
	}
	return nets
}
