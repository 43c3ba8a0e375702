package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/peer/protocol"
)

// Play lets the bots drive for a while, or until ctx ends if that is 0, and
// reports on out: as a table that redraws itself if live, or else as lines. Then
// it parks the cars, and fails unless the peers agree. The end of ctx is no failure.
func (d *Demo) Play(ctx context.Context, out io.Writer, live bool, duration time.Duration) error {
	fmt.Fprintf(out, "%d peers are joined by WebRTC data channels in %s\n", len(d.Members()), d.URL())
	r := &report{demo: d, out: out, live: live, start: time.Now(), sent: make(map[string]sample)}
	period := time.Second
	if live {
		period /= 2
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var over <-chan time.Time
	if duration > 0 {
		over = time.After(duration)
	}
	settled := make(chan Disagreement, 1)
	defer r.tell()
	r.rows() // the first rates are measured from here
	for {
		select {
		case <-ticker.C:
			r.tell()
			r.draw()
		case <-over:
			go func() { settled <- d.Settle(ctx) }()
		case result := <-settled:
			if ctx.Err() != nil {
				return nil
			}
			r.tell()
			return r.conclude(result)
		case <-ctx.Done():
			return nil
		}
	}
}

// report shows each member's part in the room.
type report struct {
	demo  *Demo
	out   io.Writer
	live  bool
	start time.Time
	sent  map[string]sample
	told  int // notices
	drawn int // lines of the table on the screen
}

// sample is the bytes that a member had sent, by peer, at some time.
type sample struct {
	bytes map[string]uint64
	at    time.Time
}

type row struct {
	name, role      string
	owned           int
	roundTrip, rate float64 // ms, and kbit/s to all others
}

func (r *report) rows() (rows []row) {
	sent := make(map[string]sample)
	for _, member := range r.demo.Members() {
		state, _ := member.State()
		stats, err := member.Stats()
		if err != nil {
			continue
		}
		before, now := r.sent[member.Name], sample{make(map[string]uint64), time.Now()}
		row := row{name: member.Name, role: role(member.Name, state), owned: stats.Owned}
		for _, link := range stats.Links {
			row.roundTrip += link.RoundTrip * 1000 / float64(len(stats.Links))
			now.bytes[link.Peer] = link.BytesSent
			if last, ok := before.bytes[link.Peer]; ok && last <= link.BytesSent {
				row.rate += float64(link.BytesSent-last) * 8 / 1000 / now.at.Sub(before.at).Seconds()
			}
		}
		sent[member.Name] = now
		rows = append(rows, row)
	}
	r.sent = sent
	return rows
}

func role(name string, state protocol.State) string {
	role := "peer"
	if slices.Contains(state.Hosts, name) {
		role = "host"
	}
	if slices.ContainsFunc(state.Objects, func(o protocol.Object) bool { return o.Held && o.Owner == name }) {
		role += ", driver"
	}
	return role
}

// tell prints the new notices, below a table that is then left as it is.
func (r *report) tell() {
	var notices []string
	notices, r.told = r.demo.Notices.Since(r.told)
	for _, notice := range notices {
		fmt.Fprintln(r.out, notice)
		r.drawn = 0
	}
}

func (r *report) draw() {
	elapsed, phase := time.Since(r.start).Seconds(), "driving"
	if r.demo.parked.Load() {
		phase = "parking"
	} else if r.demo.waiting.Load() {
		phase = "waiting"
	}
	var text strings.Builder
	if !r.live {
		for _, row := range r.rows() {
			fmt.Fprintf(&text, "%4.0f s %s  %-8s %-12s  owns %3d  round trip %3.0f ms  sends %4.0f kbit/s\n",
				elapsed, phase, row.name, row.role, row.owned, row.roundTrip, row.rate)
		}
		fmt.Fprint(r.out, text.String())
		return
	}
	if r.drawn > 0 {
		fmt.Fprintf(&text, "\x1b[%dF\x1b[J", r.drawn) // up to the table's first line, and erase from there
	}
	fmt.Fprintf(&text, "\n%.0f s, %s\n\x1b[1m%-8s  %-12s  %5s  %10s  %6s\x1b[0m\n",
		elapsed, phase, "peer", "role", "owns", "round trip", "kbit/s")
	for _, row := range r.rows() {
		fmt.Fprintf(&text, "%-8s  %-12s  %5d  %7.0f ms  %6.0f\n", row.name, row.role, row.owned, row.roundTrip, row.rate)
	}
	r.drawn = strings.Count(text.String(), "\n")
	fmt.Fprint(r.out, text.String())
}

func (r *report) conclude(result Disagreement) error {
	fmt.Fprintf(r.out, "\n%v\n", result)
	if !result.Agreed() || result.Peers == 0 {
		return fmt.Errorf("the peers did not agree on one world within %v: %v", settleTimeout, result)
	}
	fmt.Fprintln(r.out, "The peers agree.")
	return nil
}
