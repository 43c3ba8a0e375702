package container

import "time"

// TickTime returns when a tick begins, at so many ticks a second. It rounds up,
// so that seeking to a tick's time finds that tick.
func TickTime(tick, rate int) time.Duration {
	return (time.Duration(tick)*time.Second + time.Duration(rate-1)) / time.Duration(rate)
}
