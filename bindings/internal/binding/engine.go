package binding

import "github.com/baton/baton"

// Extend returns an engine that has just those of the optional abilities that are
// not nil. A session finds them by type, but a game's functions come at run time.
func Extend(e baton.Engine, t baton.MoveTracker, s baton.Scenery, d baton.ContactDetails) baton.Engine {
	type (
		engine  = baton.Engine
		tracker = baton.MoveTracker
		scenery = baton.Scenery
		details = baton.ContactDetails
	)
	switch [3]bool{t != nil, s != nil, d != nil} {
	case [3]bool{true, true, true}:
		return struct {
			engine
			tracker
			scenery
			details
		}{e, t, s, d}
	case [3]bool{true, true, false}:
		return struct {
			engine
			tracker
			scenery
		}{e, t, s}
	case [3]bool{true, false, true}:
		return struct {
			engine
			tracker
			details
		}{e, t, d}
	case [3]bool{false, true, true}:
		return struct {
			engine
			scenery
			details
		}{e, s, d}
	case [3]bool{true, false, false}:
		return struct {
			engine
			tracker
		}{e, t}
	case [3]bool{false, true, false}:
		return struct {
			engine
			scenery
		}{e, s}
	case [3]bool{false, false, true}:
		return struct {
			engine
			details
		}{e, d}
	default:
		return struct{ engine }{e}
	}
}
