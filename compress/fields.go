package compress

import (
	"fmt"

	"github.com/baton/baton/compress/internal/entropy"
)

// learned is the adaptive part of the model. A packet starts with what its
// base packet ended with, so both ends learn the same despite loss.
type learned struct {
	ackCount  [4]entropy.Odds
	ackGap    [2]entropy.Odds
	runKind   [3]entropy.Odds
	runLength [6]entropy.Odds
	slotGap   [2][8]entropy.Odds
	repeat    [livelinesses][2][2]entropy.Odds

	fieldsChanged [3]entropy.Odds
	field         [5]entropy.Odds
	sameByte      [8 + 4 + 2]entropy.Odds
	borrowedByte  entropy.Odds
	sameDataByte  entropy.Odds

	motion motionOdds
}

// untaught is what a packet without a base starts with.
var untaught = learned{fieldsChanged: [3]entropy.Odds{entropy.Unlikely}}

// blank stands in for the baseline of an object that has none.
var blank = record{state: State{Motion: Motion{Rot: Rotation{Largest: 3}}}}

// codeState codes a record's state against c.past.
func (c *codec) codeState(r *record) error {
	previous := &blank
	if n := len(c.packet.records); n > 1 && !c.packet.records[n-2].forgotten {
		previous = c.packet.records[n-2]
	}
	base, context := &blank, 2
	if len(c.past) > 0 {
		base = c.past[0]
		context = index(base.memo.fieldsChanged)
	}
	s, old := &r.state, &base.state
	changed := s.Tag != old.Tag || s.Input != old.Input || s.Word != old.Word || s.Teleports != old.Teleports || s.Data != old.Data
	if r.memo.fieldsChanged = c.coder.Flag(&c.learned.fieldsChanged[context], changed); r.memo.fieldsChanged {
		if err := c.codeFields(s, old, &previous.state); err != nil {
			return err
		}
	} else {
		s.Tag, s.Input, s.Word, s.Teleports, s.Data = old.Tag, old.Input, old.Word, old.Teleports, old.Data
	}
	for i, p := range c.past {
		if p.state.Teleports != s.Teleports {
			c.past = c.past[:i]
			break
		}
	}
	c.codeMotion(r, previous)
	return nil
}

// codeFields codes all but the motion and Awake, given the object's baseline
// and the object before it in the packet.
func (c *codec) codeFields(s, old, previous *State) (err error) {
	field, same := &c.learned.field, c.learned.sameByte[:]
	s.Tag = c.codeBytes(&field[0], same[:8], s.Tag, old.Tag, previous.Tag)
	s.Input = uint32(c.codeBytes(&field[1], same[8:12], uint64(s.Input), uint64(old.Input), uint64(previous.Input)))
	s.Word = uint16(c.codeBytes(&field[2], same[12:], uint64(s.Word), uint64(old.Word), uint64(previous.Word)))
	if c.coder.Flag(&field[3], s.Teleports != old.Teleports) {
		s.Teleports = uint8(c.coder.Bits(uint64(s.Teleports), 8))
	} else {
		s.Teleports = old.Teleports
	}
	if c.coder.Flag(&field[4], s.Data != old.Data) {
		s.Data, err = c.codeData(s.Data, old.Data)
	} else {
		s.Data = old.Data
	}
	return err
}

// codeBytes codes an integer of len(same) bytes. Each byte is the old one, the
// previous object's, or new.
func (c *codec) codeBytes(changed *entropy.Odds, same []entropy.Odds, value, old, previous uint64) uint64 {
	if !c.coder.Flag(changed, value != old) {
		return old
	}
	var coded uint64
	for i := range same {
		b, own, borrowed := byte(value>>(8*i)), byte(old>>(8*i)), byte(previous>>(8*i))
		switch {
		case c.coder.Flag(&same[i], b == own):
			b = own
		case borrowed != own && c.coder.Flag(&c.learned.borrowedByte, b == borrowed):
			b = borrowed
		default:
			b = byte(c.coder.Bits(uint64(b), 8))
		}
		coded |= uint64(b) << (8 * i)
	}
	return coded
}

func (c *codec) codeData(data, old string) (string, error) {
	size := c.coder.Bits(uint64(len(data)), 9)
	if size > MaxData {
		return "", fmt.Errorf("%w: an object has %d bytes of data", ErrMalformed, size)
	}
	var buffer [MaxData]byte
	copy(buffer[:], data)
	for i, b := range buffer[:size] {
		if i < len(old) && c.coder.Flag(&c.learned.sameDataByte, b == old[i]) {
			buffer[i] = old[i]
		} else {
			buffer[i] = byte(c.coder.Bits(uint64(b), 8))
		}
	}
	if c.coder.Reading() {
		data = string(buffer[:size])
	}
	return data, nil
}
