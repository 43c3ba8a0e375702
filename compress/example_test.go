package compress_test

import (
	"fmt"
	"log"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/geom"
)

// A thrown ball gets cheaper as soon as the receiver has acked it.
func Example() {
	format := compress.DefaultFormat()
	encoder, err := compress.NewEncoder(format)
	if err != nil {
		log.Fatal(err)
	}
	decoder, err := compress.NewDecoder(format)
	if err != nil {
		log.Fatal(err)
	}

	ball := geom.Motion{Pos: geom.Vec3{10, 2, 30}, Rot: geom.Identity(), Vel: geom.Vec3{3, 9, 0}}
	for tick := range uint64(3) {
		state := compress.State{Awake: true}
		state.Motion, _ = format.Quantise(ball)
		seq := tick // the number of the packet that carries the snapshot
		packet, _, err := encoder.Encode(nil, seq, tick, 1000, []compress.Entry{{Slot: 7, State: &state}})
		if err != nil {
			log.Fatal(err)
		}

		entries, err := decoder.Decode(seq, tick, packet)
		if err != nil {
			log.Fatal(err)
		}
		encoder.Acked(seq)
		fmt.Printf("slot %d at %.2f, under 10 bytes: %v\n", entries[0].Slot, format.Restore(entries[0].State.Motion).Pos, len(packet) < 10)

		ball.Vel = ball.Vel.Add(format.Gravity.Scale(1.0 / 60))
		ball = ball.Advance(1.0 / 60)
	}
	// Output:
	// slot 7 at [10.00 2.00 30.00], under 10 bytes: false
	// slot 7 at [10.05 2.15 30.00], under 10 bytes: true
	// slot 7 at [10.10 2.29 30.00], under 10 bytes: true
}

// A game packs a coordinate and a heading of its own into five bytes.
func ExampleBitWriter() {
	offsets, headings := compress.Range{Min: -128, Max: 128, Bits: 16}, compress.Angle{Bits: 16}
	cell, offset, _ := compress.SplitCell(819.75, 256)
	place, _ := offsets.Quantise(offset)
	heading, _ := headings.Quantise(1.5)

	var w compress.BitWriter
	w.Write(uint64(cell), 8)
	w.Write(uint64(place), offsets.Bits)
	w.Write(uint64(heading), headings.Bits)

	var r compress.BitReader
	r.Reset(w.Bytes())
	x := compress.JoinCell(int32(int8(r.Read(8))), offsets.Restore(uint32(r.Read(offsets.Bits))), 256)
	fmt.Printf("%d bytes: x %.2f, heading %.3f, error %v\n", len(w.Bytes()), x, headings.Restore(uint32(r.Read(headings.Bits))), r.Err())
	// Output: 5 bytes: x 819.75, heading 1.500, error <nil>
}

// A rotation takes four bytes, and a flag one more bit.
func ExampleSmallestThree() {
	rotations := compress.SmallestThree{Bits: 10}
	code, _ := rotations.Quantise(geom.Rotation(geom.Vec3{0, 1, 0}))

	var w compress.BitWriter
	rotations.Write(&w, code)
	w.WriteBool(true)

	var r compress.BitReader
	r.Reset(w.Bytes())
	fmt.Printf("%d bits: %.2f %v\n", w.Len(), rotations.Restore(rotations.Read(&r)), r.ReadBool())
	// Output: 33 bits: [0.00 0.48 0.00 0.88] true
}

// A value beyond the format's range becomes the nearest one within it, and is reported.
func ExampleFormat_Quantise() {
	format := compress.DefaultFormat()
	format.MaxVelocity = 100

	motion, clamped := format.Quantise(geom.Motion{Rot: geom.Identity(), Vel: geom.Vec3{-900, 0.25, 0}})
	fmt.Println(format.Restore(motion).Vel, "clamped:", clamped)
	// Output: [-100 0.25 0] clamped: velocity
}
