package audit

import "time"

// Allowance is a token bucket. The zero value is full.
type Allowance struct {
	spent float64
	at    time.Duration
}

// Take spends cost, unless a whole burst is spent already. It allows one debt,
// so that something dearer than the burst can still be had.
func (a *Allowance) Take(now time.Duration, cost, perSecond, burst float64) bool {
	if now > a.at {
		a.spent, a.at = max(a.spent-perSecond*(now-a.at).Seconds(), 0), now
	}
	if a.spent+min(cost, 1) > burst {
		return false
	}
	a.spent += cost
	return true
}
