package rollback

import (
	"math"
	"slices"
)

const (
	// clockSlack is how many ticks the clock runs on while the simulation waits,
	// so that a short wait is made up afterwards.
	clockSlack = 12
	// A clock within deadZone ticks of the room's is left alone. Beyond that its
	// speed changes by paceGain for each tick, between slowest and fastest.
	deadZone, paceGain = 0.75, 0.02
	slowest, fastest   = 0.95, 1.1
	// catchUpBeyond is the lag in ticks at which gentleness is given up.
	catchUpBeyond = 8
	// lagSmoothing is the time constant of the measured lag, in ticks.
	lagSmoothing = 15
	// delayHold is how many ticks the input delay must have been too long for
	// before it falls by one.
	delayHold = 30
)

// pace decides when ticks are due.
type pace struct {
	clock      float64 // in ticks
	lag        float64 // behind the room, smoothed
	catchingUp bool
	delay      int     // of local input, in ticks
	surplus    float64 // ticks for which delay has been more than needed
}

// keepPace moves the clock, and promises that earlier ticks get no more input.
func (s *Session) keepPace(elapsedTicks float64) {
	p := &s.pace
	if !s.ledger.roster().started() {
		return
	}
	speed := 1.0
	if excess := math.Abs(p.lag) - deadZone; excess > 0 {
		speed = min(max(1+paceGain*math.Copysign(excess, p.lag), slowest), fastest)
	}
	p.clock += elapsedTicks * speed

	lag := s.roomClock() - p.clock
	switch p.catchingUp = lag > catchUpBeyond; {
	case s.config.Mode == Optimistic && s.sealer != nil:
		p.clock, p.lag = s.sealer.clock+elapsedTicks, 0
	case p.catchingUp:
		p.clock, p.lag = p.clock+lag, 0
	default:
		p.lag += (max(lag, -catchUpBeyond) - p.lag) * min(elapsedTicks/lagSmoothing, 1)
	}
	p.clock = min(p.clock, float64(s.Tick()+max(clockSlack, s.config.MaxCatchUp)))

	switch s.config.Mode {
	case Lockstep:
		s.adaptDelay(elapsedTicks)
		s.own.promised = max(s.own.promised, int(p.clock)+p.delay)
	case Rollback:
		p.delay = s.config.InputDelay
		s.own.promised = max(s.own.promised, s.due()+p.delay)
	case Optimistic:
	}
}

// followsLog reports whether this peer runs sealed frames only.
func (s *Session) followsLog() bool { return s.config.Mode == Optimistic || s.config.Spectator }

// roomClock estimates where this peer's clock should be.
func (s *Session) roomClock() float64 {
	end := float64(s.ledger.end())
	if s.followsLog() {
		return end - s.allowance(s.leader())
	}
	clocks := make([]float64, 0, MaxPlayers)
	for _, p := range s.peers {
		if s.ally(p) {
			clocks = append(clocks, p.status.clock+s.config.ticks(s.now.Sub(p.arrived)+p.roundTrip()/2))
		}
	}
	if len(clocks) == 0 {
		return max(s.pace.clock, end-float64(s.pace.delay))
	}
	slices.Sort(clocks)
	return (clocks[(len(clocks)-1)/2] + clocks[len(clocks)/2]) / 2
}

// allowance is how many ticks later than usual a peer's data may well be.
func (s *Session) allowance(p *peer) float64 {
	if p == nil {
		return 0
	}
	// Each lost packet costs the wait for the next, which repeats it. This covers
	// all but one run of losses in a hundred.
	losses := 0.0
	if loss := p.link.Stats().Loss; loss > 0.01 {
		losses = math.Log(0.01) / math.Log(min(loss, 0.5))
	}
	return s.config.ticks(2*p.jitter()) + (1+losses)*max(s.config.ticks(s.packetInterval(p)), 1)
}

// adaptDelay sets the delay that gets an input to the furthest player in time.
func (s *Session) adaptDelay(elapsedTicks float64) {
	needed := max(s.config.InputDelay, 1)
	for _, p := range s.peers {
		if s.ally(p) {
			needed = max(needed, int(math.Ceil(s.config.ticks(p.roundTrip()/2)+s.allowance(p))))
		}
	}
	p := &s.pace
	if p.surplus += elapsedTicks; needed >= p.delay {
		p.delay, p.surplus = min(needed, maxInputDelay), 0
	} else if p.surplus >= delayHold {
		p.delay, p.surplus = p.delay-1-(p.delay-needed)/4, 0
	}
}

// runnable returns the first tick that the mode does not allow to run yet.
func (s *Session) runnable() int {
	l := s.ledger
	players := l.roster()
	switch {
	case s.followsLog() || len(players.seats) == 0:
		return l.end()
	case s.config.Mode == Lockstep:
		return max(l.end(), min(s.promised(players, nil), l.final+maxUnfinal))
	}
	return l.final + s.config.History
}

// due returns the tick that this Update should bring the present to.
func (s *Session) due() int {
	return min(max(int(s.pace.clock), s.Tick()), s.Tick()+s.config.MaxCatchUp, s.runnable())
}
