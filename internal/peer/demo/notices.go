package demo

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/peer/protocol"
)

// Notices are what a person must be told at once, in the terminal and on every page.
type Notices struct {
	mu     sync.Mutex
	latest []string
	total  int
}

func (n *Notices) addf(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.latest = append(n.latest[max(len(n.latest)+1-maxNotices, 0):], fmt.Sprintf(format, args...))
	n.total++
}

// Since returns the notices after the first so many, and how many there have been.
func (n *Notices) Since(seen int) (notices []string, total int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if missed := n.total - seen - len(n.latest); missed > 0 {
		return append([]string{fmt.Sprintf("%d notices are left out", missed)}, n.latest...), n.total
	}
	return slices.Clone(n.latest[len(n.latest)-(n.total-seen):]), n.total
}

// faultWatcher makes a notice of each fault that a member reports, such as a full disk.
type faultWatcher struct {
	notices *Notices
	name    string
}

func (w faultWatcher) Ticked(time.Duration) {}

func (w faultWatcher) Event(event protocol.Event) {
	if event.IsFault() {
		w.notices.addf("%s: %s", w.name, event.Text("message"))
	}
}
