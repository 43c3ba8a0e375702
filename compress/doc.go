// Package compress turns the states of rigid bodies into bits and back.
//
// A [Format] holds a room's precision and rounds motion to integers. From
// there on nothing is lost, and all arithmetic is on integers, so every
// platform decodes the same. An [Encoder] and a [Decoder] stand at the ends of
// one link. They predict each object from the states that the receiver has
// acked and from its neighbours in the packet, and range-code only the
// surprise. A packet decodes whatever was lost, repeated or reordered before
// it. docs/reference/compression.md is a guide, and docs/wire/snapshots.md specifies the
// bytes.
//
// Games that pack their own data can use the parts alone: [BitWriter] and
// [BitReader], the [Range] and [Angle] quantisers, [SplitCell] and
// [SmallestThree].
//
// Nothing here is safe for concurrent use, except the values that have no
// pointer methods.
package compress
