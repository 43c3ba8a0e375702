// Package verdict lists the verdicts that stand against peers. The referee
// reaches them, and the parts below it abide by them.
package verdict

import (
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
)

// maxVerdicts stand at a time; the oldest lapses.
const maxVerdicts = 1024

// Verdict is a vote that was carried.
type Verdict struct {
	packet.Vote
	At clock.Uptime
}

// List is the verdicts that stand. The zero value has none.
type List struct {
	standing []Verdict
	lapsed   int // how many came before standing[0]
	carried  map[audit.Motion]bool
	convicts map[string]int // the verdicts against each
}

// MotionOf returns what a vote is for.
func MotionOf(vote *packet.Vote) audit.Motion {
	return audit.Motion{Suspect: vote.Suspect, Object: vote.Object}
}

// Add records a verdict.
func (l *List) Add(v Verdict) {
	if l.carried == nil {
		l.carried, l.convicts = map[audit.Motion]bool{}, map[string]int{}
	}
	if len(l.standing) == maxVerdicts {
		oldest := &l.standing[0].Vote
		delete(l.carried, MotionOf(oldest))
		l.convicts[oldest.Suspect]--
		if l.convicts[oldest.Suspect] == 0 {
			delete(l.convicts, oldest.Suspect)
		}
		l.standing, l.lapsed = slices.Delete(l.standing, 0, 1), l.lapsed+1
	}
	l.standing, l.carried[MotionOf(&v.Vote)] = append(l.standing, v), true
	l.convicts[v.Suspect]++
}

// Standing returns the verdicts, oldest first, and how many have lapsed before them.
func (l *List) Standing() (verdicts []Verdict, lapsed int) { return l.standing, l.lapsed }

// Carried reports whether a vote is for a verdict that stands already.
func (l *List) Carried(vote *packet.Vote) bool { return l.carried[MotionOf(vote)] }

// Barred reports whether an object has been taken from a peer, or the peer removed.
func (l *List) Barred(name string, object authority.ObjectID) bool {
	return l.carried[audit.Motion{Suspect: name, Object: object}] || l.Removed(name)
}

// Removed reports whether a peer has been put out of the room.
func (l *List) Removed(name string) bool { return l.carried[audit.Motion{Suspect: name}] }

// Convicted reports whether a peer has lost its right to host and to vote.
func (l *List) Convicted(name string) bool { return l.convicts[name] > 0 }
