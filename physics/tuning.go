package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// These constants shape the results, so changing one changes the pinned hashes.
// Lengths and speeds are qmath measures.
const (
	// contactMargin is the gap within which resting shapes get a contact.
	contactMargin = 20 * qmath.Millimetre
	// touchDistance is the gap within which a contact counts as touching.
	touchDistance = 5 * qmath.Millimetre
	// maxReuse is how far two bodies may shift before their contact is found anew.
	maxReuse = contactMargin / 2
	// grazeDepth is how deep a moving shape must be about to cut for that to be a collision.
	grazeDepth = 2 * qmath.Millimetre

	// boundsSlack is how far a body can move before the broad phase hears of it.
	boundsSlack = 50 * qmath.Millimetre
	// boundsSteps and maxBoundsLead say how far ahead of a moving body its bounds reach.
	boundsSteps   = 3
	maxBoundsLead = qmath.Metre

	// Contacts and joints are springs that make this part of a cycle in one substep.
	// More damping mends contacts so late that a tall pile starts to sway by
	// itself, and less leaves a row of joints swinging.
	springCycles   = fixed.One / 4
	contactDamping = fixed.Half
	jointDamping   = 5 * fixed.One

	// speedLimit and spinLimit lie just inside the working range, so that rounding stays inside.
	speedLimit = int64(MaxSpeed>>(fixed.FracBits-qmath.MeasureBits)) - 2
	spinLimit  = int64(MaxSpin>>(fixed.FracBits-qmath.MeasureBits)) - 2
)
