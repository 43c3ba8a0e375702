package physics

// Revision is the newest revision of the engine. It rises with every release
// whose results differ from the last one's, by however little.
//
// Each world has a revision of its own, in [Config], and gives that revision's
// results for ever, so that stored input recordings keep their hashes.
const Revision = 2

// Upgrade moves the world to the newest revision. Its bodies, joints and handles
// stay as they are, but its future, and its hash, are no longer the old revision's.
func (w *World) Upgrade() {
	config := w.Config()
	config.Revision = Revision
	before := w.sleepAfter
	w.settings = newSettings(config)
	for slot := range w.bodySlots.Used.All {
		w.bodies[slot].rest = w.bodies[slot].rest * w.sleepAfter / before
	}
}

// checkRevision refuses a feature of revision 2, if it is used, in a world of revision 1.
func (s *settings) checkRevision(used bool, feature string) error {
	if used && s.revision < 2 {
		return invalid("a world of revision 1 has no %s: upgrade it first", feature)
	}
	return nil
}
