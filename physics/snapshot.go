package physics

// Snapshot is a copy of a world in memory. The zero value is ready for
// [World.Save], and saving into one again reuses its storage.
type Snapshot struct {
	state  state
	hasher codec
}

// Save copies the world into s.
func (w *World) Save(s *Snapshot) {
	w.configure()
	s.state.copyFrom(&w.state)
}

// Restore makes the world what it was when s was saved, from this world or
// another, down to its handles and its Config except Workers. Stepping on gives
// what stepping on then would have given.
func (w *World) Restore(s *Snapshot) error {
	if s == nil || s.state.config.StepRate == 0 {
		return invalid("nothing was saved in the snapshot")
	}
	w.copyFrom(&s.state)
	w.events = w.events[:0]
	return nil
}

func (s *state) copyFrom(from *state) {
	s.settings, s.steps, s.pairsFull = from.settings, from.steps, from.pairsFull
	s.bodies = append(s.bodies[:0], from.bodies...)
	s.bodySlots.CopyFrom(&from.bodySlots)
	for i, set := range s.bodySets() {
		*set = append((*set)[:0], *from.bodySets()[i]...)
	}
	s.staticTree.CopyFrom(&from.staticTree)
	s.movingTree.CopyFrom(&from.movingTree)

	s.pairs = append(s.pairs[:0], from.pairs...)
	s.manifolds = resize(s.manifolds, len(from.manifolds))
	for slot := range s.pairs {
		if s.pairs[slot].binds() {
			s.manifolds[slot].Manifold = from.manifolds[slot].Manifold
		}
	}
	s.pairSlots.CopyFrom(&from.pairSlots)
	s.active = append(s.active[:0], from.active...)
	s.pairGraph.CopyFrom(&from.pairGraph)

	s.joints = append(s.joints[:0], from.joints...)
	s.jointSlots.CopyFrom(&from.jointSlots)
	s.jointGraph.CopyFrom(&from.jointGraph)
	s.pending = append(s.pending[:0], from.pending...)
}
