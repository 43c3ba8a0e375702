package jitter

import "time"

const (
	// The quickest transit is taken over the last one to two skewWindows.
	skewWindow = 3 * time.Second
	// The offset follows it by at most one part in skewDivisor of the time.
	skewDivisor = 25
)

// skew relates a sender's clock to the local one from one-way packets alone.
type skew struct {
	// offset is local time less the sender's, with the quickest transit in it.
	offset time.Duration

	quickest, before time.Duration // in this window and the last
	opened, updated  time.Duration
	started          bool
	playing          bool // a payload has been handed out, so the offset may not jump
}

func (s *skew) observe(stamp, arrived time.Duration) {
	transit := arrived - stamp
	if !s.started {
		*s = skew{offset: transit, quickest: transit, before: transit, opened: arrived, updated: arrived, started: true}
	}
	if arrived-s.opened > skewWindow {
		s.before, s.quickest, s.opened = s.quickest, transit, arrived
	}
	s.quickest = min(s.quickest, transit)
	// The first packets may be a backlog, each of which waited less than the last.
	if !s.playing && s.offset-transit <= maxAhead {
		s.offset = min(s.offset, transit)
	}
	if passed := arrived - s.updated; passed > 0 {
		limit := passed / skewDivisor
		s.offset += min(max(min(s.quickest, s.before)-s.offset, -limit), limit)
		s.updated = arrived
	}
}
