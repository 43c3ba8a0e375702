package server

import (
	"context"
	"sync"

	"github.com/coder/websocket"
)

// outbox queues the messages for one socket, so that a slow reader holds
// nobody up. It has a goroutine only while there is something to write.
type outbox struct {
	socket *websocket.Conn
	writer sync.WaitGroup

	mu      sync.Mutex
	queue   [][]byte
	bytes   int
	writing bool
	sealed  bool
}

// push queues a message, unless the outbox is sealed. If it does not fit, push
// seals the outbox and returns false.
func (o *outbox) push(message []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.sealed:
	case o.bytes+len(message) > maxQueuedBytes:
		o.sealed, o.queue = true, nil
		return false
	default:
		o.add(message)
	}
	return true
}

// seal queues a last message, if there is one, and accepts no more.
func (o *outbox) seal(last []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if last != nil && !o.sealed {
		o.add(last)
	}
	o.sealed = true
}

func (o *outbox) add(message []byte) {
	o.queue = append(o.queue, message)
	o.bytes += len(message)
	if !o.writing {
		o.writing = true
		o.writer.Go(o.flush)
	}
}

func (o *outbox) flush() {
	for message := o.pop(); message != nil; message = o.pop() {
		// A broken socket fails the reader too, which cleans up.
		_ = o.socket.Write(context.Background(), websocket.MessageText, message)
	}
}

func (o *outbox) pop() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		o.queue, o.writing = nil, false
		return nil
	}
	message := o.queue[0]
	o.queue[0], o.queue = nil, o.queue[1:]
	o.bytes -= len(message)
	return message
}
