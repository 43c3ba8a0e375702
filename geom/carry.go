package geom

// Carry returns the motion of something that is fixed at a pose in m's frame.
func (m Motion) Carry(local Pose) Motion {
	arm := m.Rot.Rotate(local.Pos)
	return Motion{Pos: m.Pos.Add(arm), Rot: m.Rot.Mul(local.Rot), Vel: m.Vel.Add(m.Spin.Cross(arm)), Spin: m.Spin}
}
