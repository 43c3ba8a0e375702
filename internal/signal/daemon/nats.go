package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// subjectPrefix carries a version, so that servers which could not understand
// each other form separate clusters.
const subjectPrefix = "baton.signal.v1."

// natsBus is a server.Bus over core NATS. It needs no JetStream.
type natsBus struct {
	conn    *nats.Conn
	queue   chan *nats.Msg // since the client's own Publish waits for a full socket
	sent    chan struct{}
	dropped atomic.Uint64
}

func dialNATS(address string, log *slog.Logger) (*natsBus, error) {
	conn, err := nats.Connect(address,
		nats.Name("baton signal"),
		nats.NoEcho(),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(500*time.Millisecond),
		nats.ReconnectBufSize(-1), // News from before an outage is of no use after it.
		nats.PingInterval(2*time.Second),
		nats.FlusherTimeout(2*time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS failed", "error", err) }),
	)
	if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		return nil, errors.New("the NATS URL is not of the form nats://HOST:PORT") // It may hold a password.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS: %w", err)
	}
	b := &natsBus{conn: conn, queue: make(chan *nats.Msg, busQueue), sent: make(chan struct{})}
	go func() {
		defer close(b.sent)
		for message := range b.queue {
			if conn.PublishMsg(message) != nil {
				b.dropped.Add(1)
			}
		}
		_ = conn.FlushTimeout(busFlushTimeout) // Failing that, the others time this server out.
	}()
	return b, nil
}

func (b *natsBus) Publish(topic string, message []byte) {
	select {
	case b.queue <- &nats.Msg{Subject: subjectPrefix + topic, Data: message}:
	default:
		b.dropped.Add(1)
	}
}

func (b *natsBus) Subscribe(topics []string, receive func([]byte)) (func(), error) {
	// One channel for all topics keeps their messages in order.
	inbox := make(chan *nats.Msg, busQueue)
	for _, topic := range topics {
		if _, err := b.conn.ChanSubscribe(subjectPrefix+topic, inbox); err != nil {
			return nil, err
		}
	}
	if err := b.conn.Flush(); err != nil {
		return nil, err
	}
	stop := make(chan struct{})
	var receiving sync.WaitGroup
	receiving.Go(func() {
		for {
			select {
			case message := <-inbox:
				receive(message.Data)
			case <-stop:
				return
			}
		}
	})
	return func() {
		close(stop)
		receiving.Wait()
	}, nil
}

// Close sends what is queued and ends the subscriptions. Nothing may Publish
// after it.
func (b *natsBus) Close() error {
	close(b.queue)
	select {
	case <-b.sent:
	case <-time.After(busFlushTimeout):
	}
	b.conn.Close()
	<-b.sent
	return nil
}
