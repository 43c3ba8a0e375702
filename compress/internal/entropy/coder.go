// Package entropy is the snapshot codec's range coder and its probability models.
//
// A Coder runs in either direction. Each method takes the value to write and
// returns the value written or read, so one function describes a piece of the
// format for the encoder and the decoder alike, and they cannot drift apart.
package entropy

import "math/bits"

const (
	digitBits = 16
	fullSpan  = 1 << 48
	leastSpan = fullSpan >> digitBits
)

// Coder is a range coder with 16-bit digits and a 48-bit window.
type Coder struct {
	reading bool
	span    uint64 // the interval's width
	low     uint64 // its start when writing; the input's offset into it when reading

	digits []uint32 // written so far; carries are resolved by Finish, so that Rewind is trivial
	src    []byte
	read   int // bytes taken, counting the zeros past the end of src
}

// StartWriting begins a new output.
func (c *Coder) StartWriting() { *c = Coder{span: fullSpan, digits: c.digits[:0]} }

// StartReading begins to read src.
func (c *Coder) StartReading(src []byte) {
	*c = Coder{reading: true, span: fullSpan, src: src}
	for range 3 {
		c.low = c.low<<digitBits | c.nextDigit()
	}
}

// Reading reports the direction.
func (c *Coder) Reading() bool { return c.reading }

// Len returns the most bytes that Finish would append now.
func (c *Coder) Len() int { return 2*len(c.digits) + 2 }

// Finish appends the output, which is never empty, to dst.
func (c *Coder) Finish(dst []byte) []byte {
	// The reader pads with zeros, so any number in the interval will do: take a short one.
	const oneByte = fullSpan >> 8
	last, spare := (c.low+oneByte-1)&^(oneByte-1), 1
	if last >= c.low+c.span {
		last, spare = (c.low+leastSpan-1)&^(leastSpan-1), 0
	}
	c.digits = append(c.digits, uint32(last/leastSpan))
	for i := len(c.digits) - 1; i > 0; i-- {
		c.digits[i-1] += c.digits[i] >> digitBits
	}
	for _, digit := range c.digits {
		dst = append(dst, byte(digit>>8), byte(digit))
	}
	return dst[:len(dst)-spare]
}

// Overrun reports whether more was read than the input can hold.
func (c *Coder) Overrun() bool { return c.read > len(c.src)+5 }

// AtEnd reports whether the input is as long as a writer would have made it.
func (c *Coder) AtEnd() bool { return !c.Overrun() && c.read >= len(c.src)+4 && c.low < c.span }

// Mark is a point in the output.
type Mark struct {
	span, low uint64
	digits    int
}

// Mark returns the present point.
func (c *Coder) Mark() Mark { return Mark{c.span, c.low, len(c.digits)} }

// Rewind takes back what was written after m.
func (c *Coder) Rewind(m Mark) { c.span, c.low, c.digits = m.span, m.low, c.digits[:m.digits] }

// narrow keeps the part of the interval that begins at start.
func (c *Coder) narrow(start, span uint64) {
	if c.reading {
		start = -start
	}
	c.low += start
	for c.span = span; c.span < leastSpan; {
		c.shift()
	}
}

func (c *Coder) shift() {
	c.span <<= digitBits
	if c.reading {
		c.low = c.low<<digitBits | c.nextDigit()
		return
	}
	c.digits = append(c.digits, uint32(c.low/leastSpan))
	c.low = c.low % leastSpan << digitBits
}

func (c *Coder) nextDigit() (digit uint64) {
	for range 2 {
		if digit <<= 8; c.read < len(c.src) {
			digit |= uint64(c.src[c.read])
		}
		c.read++
	}
	return digit
}

// Bits codes the low bits of value, all equally likely. The width is 0 to 64.
func (c *Coder) Bits(value uint64, width int) uint64 {
	var coded uint64
	for width > 0 {
		n := min(width, digitBits)
		width -= n
		unit, mask := c.span>>n, uint64(1)<<n-1
		part := value >> width & mask
		if c.reading {
			part = min(c.low/unit, mask)
		}
		c.narrow(part*unit, unit)
		coded = coded<<n | part
	}
	return coded
}

// Odds is an adaptive estimate of how likely a flag is set. The upper 13 bits
// are the probability less a half, and the lower 3 count how much it has seen.
// The zero value knows nothing and learns fast.
type Odds int16

// Unlikely is the estimate to start with for a flag that is seldom set.
const Unlikely Odds = -3840<<3 | 3

// Flag codes a flag and updates its odds.
func (c *Coder) Flag(odds *Odds, set bool) bool {
	const one = 1 << 13
	p, seen := int32(*odds>>3)+one/2, int32(*odds&7)
	split := c.span >> 13 * uint64(one-p)
	if c.reading {
		set = c.low >= split
	}
	rate := learningShift[seen]
	if set {
		c.narrow(split, c.span-split)
		p += (one - p) >> rate
	} else {
		c.narrow(0, split)
		p -= p >> rate
	}
	*odds = Odds((p-one/2)<<3 | min(seen+1, 7))
	return set
}

var learningShift = [8]uint8{1, 2, 2, 3, 3, 4, 4, 5}

// Number codes a value as its bit length in unary and then its bits below the
// top one. The length's flags use the given odds in turn, the last repeatedly.
func (c *Coder) Number(odds []Odds, value uint64) uint64 {
	length, want := 0, bits.Len64(value)
	for length < 64 && c.Flag(&odds[min(length, len(odds)-1)], length < want) {
		length++
	}
	if length == 0 {
		return 0
	}
	return 1<<(length-1) | c.Bits(value, length-1)
}

// Zigzag maps 0, −1, 1, −2, … to 0, 1, 2, 3, ….
func Zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

// Unzigzag is the inverse of Zigzag.
func Unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
