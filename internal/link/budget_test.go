package link

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/netsim"
)

func TestBudgetHoldsInEverySecond(t *testing.T) {
	for _, budget := range []int{32_000, 64_000, 256_000, 4_000_000} {
		t.Run(fmt.Sprint(budget), func(t *testing.T) {
			p := newPair(t, 1, rough, Config{Budget: budget})
			var totals []uint64
			for i := range 30 * 60 {
				if i == 120 { // with the bucket full
					p.a.flood()
					p.a.queue(Bulk, numbered(0, 1<<20))
					p.a.queue(Urgent, numbered(0, 1<<14))
				}
				if i%12 == 0 {
					p.a.upkeep += 160
				}
				p.step()
				totals = append(totals, p.Traffic("a", "b").Bytes+p.a.upkeep)
			}
			var worst uint64
			for i, total := range totals[60:] {
				worst = max(worst, total-totals[i])
			}
			between(t, "the worst second", float64(worst*8)/float64(budget), 0.95, 1.1)
			between(t, "the mean", float64((totals[len(totals)-1]-totals[119])*8)/28/float64(budget), 0.95, 1)
			if counted := p.a.Stats().BytesSent + 160; counted != totals[len(totals)-1] { // the first upkeep predates the link
				t.Errorf("counted %d bytes of %d", counted, totals[len(totals)-1])
			}
		})
	}
}

// throttled reports whether congestion holds the rate under the budget.
func (l *Link) throttled() bool { return l.congestion.limit < l.budget.limit }

func TestHeartbeatSurvivesASpentBudget(t *testing.T) {
	p := newPair(t, 1, clean, Config{})
	p.run(time.Second)
	p.a.queue(Urgent, []byte("claim"))
	for range 600 {
		p.a.upkeep += 2000
		p.step()
		if silence := p.b.node.Now().Sub(p.b.LastHeard()); silence > maxSilence+2*frame {
			t.Fatalf("silent for %v", silence)
		}
	}
	if len(p.b.messages[Urgent]) != 1 {
		t.Error("the urgent message starved")
	}
	p.a.flood()
	p.run(maxDebt + time.Second)
	between(t, "the rate afterwards", p.rate(time.Second), 240_000, 270_000)
}

func TestIdleLinkIsCheap(t *testing.T) {
	p := newPair(t, 1, rough, Config{})
	p.run(time.Second)
	before := p.Traffic("a", "b")
	between(t, "the rate", p.rate(20*time.Second), 10_500, 13_000)
	after := p.Traffic("a", "b")
	between(t, "the header", float64(after.Bytes-before.Bytes)/float64(after.Datagrams-before.Datagrams)-netsim.Overhead, 8, 10.1)
}

func TestRandomLossAndOutagesDoNotThrottle(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(40) {
		p := newPair(t, seed, rough, Config{})
		p.a.flood()
		p.a.every = 1 + int(seed%3)
		if seed%2 == 0 {
			p.b.flood()
		}
		for i := range 60 * 60 {
			if i%600 == 599 {
				p.outage(500 * ms)
			}
			if p.step(); p.a.throttled() || p.b.throttled() {
				t.Fatalf("seed %d: throttled at %v: %+v", seed, p.Elapsed(), p.a.congestion)
			}
		}
	}
}

func TestBacksOffAtABottleneckAndRecovers(t *testing.T) {
	for name, test := range map[string]struct {
		netsim.Conditions
		maxLoss float64
		maxRTT  time.Duration
	}{
		"deep queue":    {netsim.Conditions{Delay: 40 * ms, Bandwidth: 128_000, Queue: 2 * time.Second}, 0.01, 250 * ms},
		"usual queue":   {netsim.Conditions{Delay: 40 * ms, Bandwidth: 128_000}, 0.01, 250 * ms},
		"narrow":        {netsim.Conditions{Delay: 40 * ms, Bandwidth: 48_000, Queue: time.Second}, 0.01, 300 * ms},
		"shallow queue": {netsim.Conditions{Delay: 40 * ms, Bandwidth: 100_000, Queue: 30 * ms}, 0.2, 200 * ms},
		"rough":         {netsim.Conditions{Delay: 80 * ms, Jitter: 20 * ms, Loss: 0.1, Bandwidth: 128_000, Queue: time.Second}, 0.13, 380 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				open := test.Conditions
				open.Bandwidth = 0
				p := newPair(t, seed, open, Config{})
				p.a.flood()
				p.run(time.Duration(seed) * time.Second)
				p.SetLink("a", "b", test.Conditions)
				between(t, "the time to back off", p.until(10*time.Second, func() bool { return p.a.throttled() }), 0, 4*time.Second)
				p.run(10 * time.Second)
				before := p.a.Stats()
				p.a.samples = nil
				between(t, "the use of the bottleneck", p.rate(time.Minute)/float64(test.Bandwidth), 0.75, 1.15)
				after := p.a.Stats()
				between(t, "the loss", float64(after.PacketsLost-before.PacketsLost)/float64(after.PacketsSent-before.PacketsSent), 0, test.maxLoss)
				slices.Sort(p.a.samples)
				between(t, "the median round trip", p.a.samples[len(p.a.samples)/2], 0, test.maxRTT)
				p.ResetLink("a", "b")
				between(t, "the time to recover", p.until(time.Minute, func() bool { return !p.a.throttled() }), 0, 15*time.Second)
			}
		})
	}
}

func TestALongOutageLiftsTheLimit(t *testing.T) {
	for seed := range uint64(3) {
		p := newPair(t, seed, clean, Config{})
		p.a.flood()
		p.SetLink("a", "b", netsim.Conditions{Delay: 40 * ms, Bandwidth: 48_000, Queue: time.Second})
		p.until(10*time.Second, p.a.throttled)
		p.run(5 * time.Second)
		p.ResetLink("a", "b")
		p.outage(3 * time.Second)
		between(t, "the time to recover", p.until(time.Minute, func() bool { return !p.a.throttled() }), 0, time.Second)
	}
}

func TestAnOutageAmidHeavyLossLeavesNoLowLimit(t *testing.T) {
	for seed := range uint64(40) {
		p := newPair(t, seed, netsim.Conditions{Delay: 150 * ms, Jitter: 100 * ms, Loss: 0.3}, Config{})
		p.a.flood()
		p.run(time.Second + time.Duration(seed)*100*ms)
		p.outage(1700 * ms)
		for range 60 {
			if p.step(); p.a.congestion.limit < 2*leastRate {
				t.Fatalf("seed %d: the limit is %.0f bytes a second", seed, p.a.congestion.limit)
			}
		}
	}
}

func TestCutsThatDoNotHelpAreUndone(t *testing.T) {
	for name, worse := range map[string]netsim.Conditions{
		"longer route": {Delay: 250 * ms, Jitter: 10 * ms},
		"heavy loss":   {Delay: 40 * ms, Loss: 0.35},
		"heavy jitter": {Delay: 120 * ms, Jitter: 80 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				p := newPair(t, seed, clean, Config{})
				p.a.flood()
				p.run(3 * time.Second)
				p.SetConditions(worse)
				between(t, "the rate meanwhile", p.rate(10*time.Second), 150_000, 256_000)
				between(t, "the rate afterwards", p.rate(30*time.Second), 225_000, 256_000)
			}
		})
	}
}

func TestUpkeepDoesNotDeepenACut(t *testing.T) {
	p := newPair(t, 1, clean, Config{})
	p.a.flood()
	p.a.every = 1
	for second := range 12 {
		if second == 3 {
			p.SetConditions(netsim.Conditions{Delay: 150 * ms})
		}
		before := p.Traffic("a", "b").Bytes
		for range 60 {
			p.a.upkeep += 250 // 120 kbit/s
			p.step()
		}
		between(t, fmt.Sprint("the datagrams' rate in second ", second), float64(p.Traffic("a", "b").Bytes-before)*8, 45_000, 160_000)
	}
}

func TestShareIsMaxMinFair(t *testing.T) {
	const total = 400_000
	var pairs []*pair
	var links []*Link
	for i, budget := range []int{0, 0, 64_000, 0} {
		p := newPair(t, uint64(i), clean, Config{Budget: budget})
		pairs, links = append(pairs, p), append(links, p.a.Link)
	}
	measure := func(want ...float64) {
		t.Helper()
		sent := make([]float64, len(pairs))
		for i := range 12 * 60 {
			Share(total, links)
			for j, p := range pairs {
				if bytes := p.rate(frame) * frame.Seconds(); i >= 4*60 {
					sent[j] += bytes / 8
				}
			}
		}
		sum := 0.0
		for i, rate := range sent {
			between(t, fmt.Sprint("the rate of link ", i), rate, 0.9*want[i], 1.02*want[i])
			sum += rate
		}
		between(t, "the total", sum, 0.9*total, total)
	}
	for _, p := range pairs[:3] {
		p.a.flood()
	}
	measure(160_000, 160_000, 64_000, 12_000)
	pairs[3].a.flood()
	measure(112_000, 112_000, 64_000, 112_000)
	if Share(0, links); links[0].Stats().Rate != defaultBudget {
		t.Errorf("with no limit the rate is %d", links[0].Stats().Rate)
	}
}

func TestFillMaxMinIsFairAndLooksAtEachCapTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := rapid.Float64Range(0, 1e6).Draw(t, "amount")
		var links []*Link
		for _, budget := range rapid.SliceOfN(rapid.IntRange(1, 1e6), 0, 200).Draw(t, "budgets") {
			l := New(t0, Config{Budget: budget})
			l.budget.share = 0
			links = append(links, l)
		}
		looks := 0
		left := fillMaxMin(amount, links, func(l *Link) float64 {
			looks++
			return l.ceiling()
		})
		given, highest := 0.0, 0.0
		for _, l := range links {
			given, highest = given+l.budget.share, max(highest, l.budget.share)
		}
		for _, l := range links {
			if l.budget.share > l.ceiling() || l.budget.share < l.ceiling() && (l.budget.share < highest || left > 0) {
				t.Errorf("a link got %v of %v, another %v, and %v is left", l.budget.share, l.ceiling(), highest, left)
			}
		}
		if math.Abs(given+left-amount) > 1e-3 || looks > 2*len(links) {
			t.Errorf("%v was given and %v left, in %d looks", given, left, looks)
		}
	})
}
