package gltf

import (
	"encoding/binary"
	"fmt"
	"math"
)

// span is where some numbers lie, and how each is stored.
type span struct {
	BufferView    *uint
	ByteOffset    uint32
	ComponentType int
}

type accessor struct {
	span
	Type       string
	Count      uint32
	Normalized bool
	Sparse     *struct {
		Count           uint32
		Indices, Values span
	}
}

// component says how to read one of the specification's types, and what stands for 1 if it is normalized.
type component struct {
	size int
	one  float64
	read func([]byte) float64
}

var components = map[int]component{
	5120: {1, math.MaxInt8, func(b []byte) float64 { return float64(int8(b[0])) }},
	5121: {1, math.MaxUint8, func(b []byte) float64 { return float64(b[0]) }},
	5122: {2, math.MaxInt16, func(b []byte) float64 { return float64(int16(binary.LittleEndian.Uint16(b))) }},
	5123: {2, math.MaxUint16, func(b []byte) float64 { return float64(binary.LittleEndian.Uint16(b)) }},
	5125: {4, math.MaxUint32, func(b []byte) float64 { return float64(binary.LittleEndian.Uint32(b)) }},
	5126: {4, 1, func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }},
}

// numbers returns an accessor's elements, each of which has width numbers.
func (r *reader) numbers(index uint, kind string, width int) ([]float64, error) {
	a, err := item("accessor", r.Accessors, index)
	if err != nil {
		return nil, err
	}
	if a.Type != kind {
		return nil, fmt.Errorf("accessor %d is a %.20q, and should be a %s", index, a.Type, kind)
	}
	numbers, err := r.read(a.span, a.Count, width)
	if err == nil && a.Sparse != nil {
		err = r.substitute(a, numbers, width)
	}
	if err != nil {
		return nil, fmt.Errorf("accessor %d: %w", index, err)
	}
	if a.Normalized {
		one := components[a.ComponentType].one
		for i, n := range numbers {
			numbers[i] = max(n/one, -1)
		}
	}
	return numbers, nil
}

// substitute applies a sparse accessor's replacements.
func (r *reader) substitute(a *accessor, numbers []float64, width int) error {
	places, err := r.read(a.Sparse.Indices, a.Sparse.Count, 1)
	if err != nil {
		return err
	}
	values, err := r.read(span{a.Sparse.Values.BufferView, a.Sparse.Values.ByteOffset, a.ComponentType}, a.Sparse.Count, width)
	if err != nil {
		return err
	}
	for i, place := range places {
		if !(place >= 0 && place < float64(a.Count)) {
			return fmt.Errorf("it has no element %v to replace", place)
		}
		copy(numbers[int(place)*width:], values[i*width:][:width])
	}
	return nil
}

// read returns zeros for a span with no view.
func (r *reader) read(s span, count uint32, width int) ([]float64, error) {
	c, known := components[s.ComponentType]
	if !known {
		return nil, fmt.Errorf("there is no component type %d", s.ComponentType)
	}
	if err := r.spend(uint64(count) * uint64(width)); err != nil {
		return nil, err
	}
	numbers := make([]float64, int(count)*width)
	if s.BufferView == nil || count == 0 {
		return numbers, nil
	}
	view, err := item("buffer view", r.BufferViews, *s.BufferView)
	if err != nil {
		return nil, err
	}
	data, err := r.buffer(uint(view.Buffer))
	if err != nil {
		return nil, err
	}
	size := uint64(c.size * width)
	stride := max(uint64(view.ByteStride), size)
	end := uint64(s.ByteOffset) + uint64(count-1)*stride + size
	if end > uint64(view.ByteLength) || uint64(view.ByteOffset)+end > uint64(len(data)) {
		return nil, fmt.Errorf("it runs past the end of buffer view %d, or of its buffer", *s.BufferView)
	}
	data = data[view.ByteOffset:][s.ByteOffset:]
	for i := range numbers {
		numbers[i] = c.read(data[uint64(i/width)*stride:][i%width*c.size:])
	}
	return numbers, nil
}
