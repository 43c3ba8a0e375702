package geom

// Pose is where a body is and how it is turned.
type Pose struct {
	Pos Vec3
	Rot Quat
}

// Motion is a pose and how fast it changes. Both rates are along the world's axes.
type Motion struct {
	Pos  Vec3
	Rot  Quat
	Vel  Vec3 // m/s
	Spin Vec3 // rad/s
}

// Pose returns the position and rotation alone.
func (m Motion) Pose() Pose { return Pose{m.Pos, m.Rot} }

// Advance returns m some seconds later, at constant velocity and spin.
func (m Motion) Advance(seconds float64) Motion {
	for i := range m.Pos {
		m.Pos[i] += m.Vel[i] * seconds
	}
	q := rotation(m.Spin[0]*seconds, m.Spin[1]*seconds, m.Spin[2]*seconds).mul(m.Rot.fields())
	m.Rot[0], m.Rot[1], m.Rot[2], m.Rot[3] = q.x, q.y, q.z, q.w
	return m
}
