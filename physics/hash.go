package physics

// Hash digests everything that decides the world's future, the count of steps
// included. It finds worlds that have drifted apart; it is not cryptographic.
func (w *World) Hash() uint64 {
	w.configure()
	return w.hashOf(func(c *codec) { c.world(&w.state) })
}

// Hash returns what World.Hash did when the snapshot was saved.
func (s *Snapshot) Hash() uint64 {
	s.hasher = codec{}
	s.hasher.world(&s.state)
	return s.hasher.Sum()
}

func (w *World) hashOf(code func(c *codec)) uint64 {
	w.hasher = codec{}
	code(&w.hasher)
	return w.hasher.Sum()
}

// FirstDifference names the body with the lowest Index that differs between two
// worlds, and says in what. The text is empty if the worlds are the same, and
// the body is zero if they differ in something that belongs to no body.
func FirstDifference(a, b *World) (BodyID, string) {
	if a.Config().Revision != b.Config().Revision {
		return BodyID{}, "revision"
	}
	if a.Hash() == b.Hash() {
		return BodyID{}, ""
	}
	differ := func(code func(c *codec, s *state)) bool {
		return a.hashOf(func(c *codec) { code(c, &a.state) }) != b.hashOf(func(c *codec) { code(c, &b.state) })
	}
	for slot := range int32(max(len(a.bodies), len(b.bodies))) {
		inA, inB := a.bodySlots.Used.Has(slot), b.bodySlots.Used.Has(slot)
		switch {
		case inA && !inB:
			return a.idOf(slot), "existence"
		case inB && !inA:
			return b.idOf(slot), "existence"
		case inA && differ(func(c *codec, s *state) { c.body(s, slot) }):
			return a.idOf(slot), bodyDifference(&a.bodies[slot], &b.bodies[slot])
		}
	}
	for slot := range int32(min(len(a.pairs), len(b.pairs))) {
		if a.pairSlots.Used.Has(slot) && differ(func(c *codec, s *state) { c.pair(s, slot) }) {
			return a.idOf(a.pairs[slot].b), "contacts"
		}
	}
	for slot := range int32(min(len(a.joints), len(b.joints))) {
		if a.jointSlots.Used.Has(slot) && differ(func(c *codec, s *state) { c.joint(s, slot) }) {
			return a.idOf(a.joints[slot].b), "joints"
		}
	}
	if differ((*codec).header) {
		return BodyID{}, "settings or count of steps"
	}
	return BodyID{}, "history of additions and removals"
}

func bodyDifference(a, b *body) string {
	switch {
	case a.generation != b.generation:
		return "existence"
	case a.model.digest != b.model.digest || a.kind != b.kind || a.userData != b.userData:
		return "definition"
	case a.position != b.position:
		return "position"
	case a.rotation != b.rotation:
		return "rotation"
	case a.velocity != b.velocity:
		return "velocity"
	case a.spin != b.spin:
		return "spin"
	case a.push != b.push || a.twist != b.twist:
		return "forces"
	case a.controls != b.controls || a.roll != b.roll || a.hanging != b.hanging || a.wantsCrouch != b.wantsCrouch:
		return "controls or wheels"
	case a.model.posture != nil && a.model.posture.crouched != b.model.posture.crouched:
		return "posture"
	}
	return "sleep or bounds"
}
