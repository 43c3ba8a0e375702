package protocol

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

// entry is a line that waits to be written.
type entry struct {
	line []byte
	// clockZero is set for a state, whose line still lacks its clock. It is the
	// local time at which the room clock would have read zero.
	clockZero time.Time
}

func (e entry) cost() int { return cap(e.line) + lineCost }

// outbox writes lines on a goroutine of its own, so that a slow reader holds up
// nothing else.
type outbox struct {
	done     chan struct{}
	progress chan struct{} // has a value if something was written since it was last emptied

	mu      sync.Mutex
	changed sync.Cond
	queue   []entry
	size    int // the cost of what is not yet written
	dropped int // since the last report of it
	closing bool
	err     error
}

func newOutbox(w io.Writer) *outbox {
	o := &outbox{done: make(chan struct{}), progress: make(chan struct{}, 1)}
	o.changed.L = &o.mu
	go o.write(w)
	return o
}

func (o *outbox) push(e entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.closing:
	case o.size >= dropEventsAt || o.dropped > 0:
		o.dropped++
	default:
		o.enqueue(e)
	}
}

func (o *outbox) enqueue(e entry) {
	o.queue = append(o.queue, e)
	o.size += e.cost()
	o.changed.Broadcast()
}

func (o *outbox) backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.size
}

// waitForRoom returns once an answer would not be dropped.
func (o *outbox) waitForRoom() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.size >= pauseOpsAt && !o.closing {
		o.changed.Wait()
	}
}

func (o *outbox) write(w io.Writer) {
	defer close(o.done)
	var buffer []byte
	var clock time.Duration
	for {
		e, ok := o.next()
		if !ok {
			return
		}
		line := e.line
		if !e.clockZero.IsZero() {
			clock = max(clock, time.Since(e.clockZero))
			buffer = append(appendClock(buffer[:0], clock), line...)
			line = buffer
		}
		o.written(e, o.writeLine(w, line))
	}
}

// writeLine writes a long line in parts, so that a slow reader shows progress.
func (o *outbox) writeLine(w io.Writer, line []byte) error {
	for part := range slices.Chunk(line, writeSize) {
		if _, err := w.Write(part); err != nil {
			return err
		}
		select {
		case o.progress <- struct{}{}:
		default:
		}
	}
	return nil
}

func (o *outbox) next() (e entry, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) == 0 && !o.closing {
		o.changed.Wait()
	}
	if len(o.queue) == 0 {
		return entry{}, false
	}
	e, o.queue[0] = o.queue[0], entry{}
	o.queue = o.queue[1:]
	return e, true
}

func (o *outbox) written(e entry, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.size -= e.cost()
	if err != nil {
		o.err, o.closing, o.queue = err, true, nil
	} else if o.dropped > 0 && o.size < pauseOpsAt {
		lost := fmt.Errorf("%d events were dropped, because the output was not being read", o.dropped)
		o.dropped = 0
		o.enqueue(entry{line: Error("", lost).JSON()})
	}
	o.changed.Broadcast()
}

func (o *outbox) close() error {
	o.mu.Lock()
	o.closing = true
	o.changed.Broadcast()
	o.mu.Unlock()
	for {
		select {
		case <-o.done:
			return o.err
		case <-o.progress:
		case <-time.After(stallTimeout):
			return o.abandon()
		}
	}
}

// abandon drops what waits, and returns an error that says how much that is.
func (o *outbox) abandon() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	lost := 1 + len(o.queue) + o.dropped // and the one being written
	o.queue, o.dropped = nil, 0
	return fmt.Errorf("the last %d were lost, the first perhaps in part, because the output was not read for %v", lost, stallTimeout)
}
