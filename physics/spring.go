package physics

import "github.com/baton/baton/fixed"

// Spring draws a joint toward a rest. It is tuned by how it would move the
// joint's two bodies alone, so it suits any mass: under a gravity g it sags by g/(2π·Frequency)².
type Spring struct {
	Frequency fixed.Num // Hz; 0 turns the spring off
	Damping   fixed.Num // ratio to critical damping
	// Rest is a hinge's angle, a distance, a slider's offset, or a cone-twist
	// joint's twist. The last also draws its swing to none.
	Rest fixed.Num
}

func (s Spring) validate(reach fixed.Num) error {
	return first(within("spring frequency", s.Frequency, 0, MaxSpringFrequency), within("spring damping", s.Damping, 0, MaxSpringDamping),
		within("spring's rest", s.Rest, -reach, reach))
}

// springRates is the speed that a spring takes away in a substep, for each unit of stretch and of speed.
type springRates struct{ stretch, speed fixed.Num }

// rates steps a soft spring explicitly, which keeps its energy, and a stiff one implicitly, which keeps it stable.
func (s Spring) rates(substep fixed.Num) springRates {
	frequency := fixed.TwoPi.Mul(s.Frequency)
	angle := frequency.Mul(substep)
	implicit := min(2*angle, fixed.One)
	drag := angle.Mul(2*s.Damping + implicit.Mul(angle))
	return springRates{angle.Mul(frequency).Div(fixed.One + drag), drag.Div(fixed.One + drag)}
}

func (r springRates) change(stretch, speed fixed.Num) fixed.Num {
	return -(stretch.Clamp(-MaxStaticReach, MaxStaticReach).Mul(r.stretch) + speed.Mul(r.speed)).Clamp(-2*MaxSpeed, 2*MaxSpeed)
}
