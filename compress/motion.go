package compress

import "github.com/baton/baton/compress/internal/entropy"

const livelinesses = 1

type (
	memo       struct{ fieldsChanged bool }
	units      struct{}
	crowd      struct{}
	motionOdds struct {
		awake [2]entropy.Odds
		delta [4][12]entropy.Odds
	}
)

func newUnits(Format) units          { return units{} }
func (units) depth() int             { return 2 }
func (crowd) len() int               { return 0 }
func (crowd) truncate(int)           {}
func (*codec) liveliness(uint16) int { return 0 }

// codeMotion codes the motion as its difference from the baseline's.
func (c *codec) codeMotion(r, previous *record) bool {
	s, old, odds := &r.state, &previous.state, &c.learned.motion
	if len(c.past) > 0 {
		old = &c.past[0].state
	}
	delta := func(kind int, value, old int64) int64 {
		return old + entropy.Unzigzag(c.coder.Number(odds.delta[kind][:], entropy.Zigzag(value-old)))
	}
	s.Awake = c.coder.Flag(&odds.awake[index(old.Awake)], s.Awake)
	s.Rot.Largest = uint8(c.coder.Bits(uint64(s.Rot.Largest), 2))
	for i := range 3 {
		s.Pos[i] = delta(0, s.Pos[i], old.Pos[i])
		s.Rot.Others[i] = int32(delta(1, int64(s.Rot.Others[i]), int64(old.Rot.Others[i])))
		s.Vel[i] = int32(delta(2, int64(s.Vel[i]), int64(old.Vel[i])))
		s.Spin[i] = int32(delta(3, int64(s.Spin[i]), int64(old.Spin[i])))
	}
	return true
}
