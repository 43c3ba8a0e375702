package link

import (
	"math"
	"time"
)

const (
	// interval is the stretch over which round trips and deliveries are judged.
	interval = 250 * time.Millisecond
	// leastRate, in bytes a second, is as low as congestion goes: heartbeats
	// and a little more.
	leastRate = 3000
	// backoff is the part of the delivered rate that is kept after a cut.
	backoff = 0.85

	// Each interval without trouble raises the limit by slowGrowth, and after
	// calmIntervals of them by fastGrowth. The least step is leastGrowth, in bytes a second.
	slowGrowth, fastGrowth     = 1.025, 1.12
	calmIntervals, leastGrowth = 12, 250

	// leastQueue is the least rise in the round trip that is taken for a queue.
	leastQueue = 80 * time.Millisecond
	// A queue that futileCuts in a row do not shorten is a longer route instead.
	futileCuts = 3

	// Loss counts from lossMargin above the link's ambient loss, which is taken
	// to be at least leastAmbient. A cut needs lossExcess packets beyond that.
	leastAmbient, lossMargin = 0.1, 0.08
	lossExcess               = 14
	// Losses in a row count for at most maxLossRun, and as one if they span an outage.
	maxLossRun = 4
	outage     = 400 * time.Millisecond
	// After longOutage, the link may well be on another network.
	longOutage = time.Second
	// probation is the packets after a cut for loss that show if it helped.
	probation = 48
)

// congestion limits the rate when the link is full: when a queue shows in the
// round trip, or much more is lost than usual. Random loss, jitter and outages
// do not count, and a cut that does not help is undone.
type congestion struct {
	limit   float64 // bytes a second, infinite on a link that is not full
	restore float64 // the limit before the cuts that are still on trial
	cutAt   time.Duration
	calm    int

	// The current interval, and the delivered rate over the two before it.
	began          time.Duration
	least          time.Duration
	delivered      float64
	earlier, later float64

	base      time.Duration // the round trip with no queue
	swollen   int           // intervals in a row with a queue
	lastQueue time.Duration // when it was last acted on
	futile    int

	average       float64       // the loss lately
	ambient       float64       // the loss that is known not to be of our making
	excess        float64       // packets lost beyond that
	run           int           // losses in a row
	lastDelivered time.Duration // when the packet before them was sent
	recent        tally         // since excess was last zero, or on probation
	lossAtCut     float64       // not zero during probation
}

type tally struct{ lost, total int }

func (t tally) loss() float64 { return float64(t.lost) / float64(t.total) }

const never = time.Duration(math.MaxInt64)

func newCongestion() congestion {
	return congestion{limit: math.Inf(1), cutAt: -1, least: never, base: never, ambient: leastAmbient}
}

// count takes the fate of each packet, in order.
func (c *congestion) count(record *sent) {
	if !record.delivered {
		if record.at > c.cutAt {
			c.run++
		}
		return
	}
	lost, silence := min(c.run, maxLossRun), record.at-c.lastDelivered
	c.run, c.lastDelivered = 0, record.at
	switch {
	case record.at <= c.cutAt:
		return
	case silence > longOutage && lost == maxLossRun:
		c.restart(record.at)
		return
	case silence > outage:
		lost = min(lost, 1)
	}
	c.recent.lost += lost
	c.recent.total += lost + 1
	c.average += (float64(lost) - float64(float64(lost+1)*c.average)) / lossMemory
	if c.lossAtCut != 0 {
		c.judgeLossCut()
		return
	}
	c.ambient = max(leastAmbient, min(c.ambient, c.average+lossMargin))
	c.excess += float64(lost) - float64(float64(lost+1)*(c.ambient+lossMargin))
	if c.excess <= 0 {
		c.excess, c.recent = 0, tally{}
	}
}

// restart forgets all but the loss. A limit from before an outage says nothing about the
// link after it, and one made from the little that was delivered meanwhile would be far too low.
func (c *congestion) restart(now time.Duration) {
	fresh := newCongestion()
	fresh.began, fresh.lastDelivered, fresh.average, fresh.ambient = now, now, c.average, c.ambient
	*c = fresh
}

// judgeLossCut ends probation. Loss that a lower rate did not cure is ambient.
func (c *congestion) judgeLossCut() {
	if c.recent.total < probation {
		return
	}
	if loss := c.recent.loss(); loss > 0.6*c.lossAtCut {
		c.ambient, c.limit = max(c.ambient, loss, c.average), c.restore
	}
	c.lossAtCut, c.recent = 0, tally{}
}

// observe takes the round trip of a packet sent at sentAt.
func (c *congestion) observe(now, sentAt, rtt, jitter time.Duration, budget float64) {
	c.base = min(c.base, rtt)
	if sentAt > c.cutAt {
		c.least = min(c.least, rtt)
	}
	if now-c.began < interval {
		return
	}
	if now-c.began > interval+outage {
		c.excess = 0 // a cut would go by the little that was delivered across an outage
	}
	c.earlier, c.later = c.later, c.delivered/(now-c.began).Seconds()
	least := c.least
	c.began, c.least, c.delivered = now, never, 0
	if least == never {
		return // the last cut cannot have had an effect yet
	}
	queue := least - c.base
	draining := queue < c.lastQueue-leastQueue/4-jitter
	switch {
	// Cuts stay on trial until the queue clearly shrinks, however near the threshold it is.
	case queue > max(leastQueue, leastQueue/2+4*jitter), c.futile > 0 && !draining:
		c.relieve(now, queue, draining)
	case c.excess > lossExcess:
		c.restore, c.lossAtCut = c.limit, c.recent.loss()
		c.cut(now, backoff)
	default:
		c.swollen, c.lastQueue, c.futile = 0, 0, 0
		c.grow(budget)
	}
}

// relieve answers an interval in which every packet met a queue.
func (c *congestion) relieve(now, queue time.Duration, draining bool) {
	c.calm = 0
	if c.swollen++; c.swollen < 2 {
		return
	}
	if c.lastQueue == 0 {
		c.restore = c.limit
	}
	c.swollen, c.lastQueue = 0, queue
	switch {
	case math.IsInf(c.limit, 1) && c.earlier+c.later < 2*leastRate:
		c.base += queue // so little is sent that the queue cannot be ours
	case draining:
		c.futile, c.restore = 0, c.limit
	case c.limit == leastRate && c.futile > 1:
		c.base, c.limit, c.futile = c.base+queue, math.Inf(1), 0 // it outlasts the least that can be sent
	case c.futile == futileCuts:
		c.base, c.limit, c.futile = c.base+queue, c.restore, 0
	default:
		c.futile++
		// A longer queue needs a deeper cut to drain in the same time.
		c.cut(now, max(0.5, min(backoff, 1-queue.Seconds()/2)))
	}
}

func (c *congestion) cut(now time.Duration, keep float64) {
	c.limit = max(leastRate, keep*min(c.limit, (c.earlier+c.later)/2))
	c.cutAt, c.calm, c.excess, c.run, c.recent = now, 0, 0, 0, tally{}
}

func (c *congestion) grow(budget float64) {
	// Near the least rate, probation takes five seconds.
	cured := c.limit < 2*leastRate && c.recent.total >= probation/6 && c.recent.loss() < leastAmbient
	if c.lossAtCut != 0 && !cured || c.excess > lossExcess/2 {
		return
	}
	if c.calm++; c.calm > calmIntervals && c.excess == 0 && c.average < c.ambient+lossMargin/2 {
		c.limit *= fastGrowth
	} else {
		c.limit = max(c.limit*slowGrowth, c.limit+leastGrowth)
	}
	if c.limit >= budget {
		c.limit = math.Inf(1)
	}
}
