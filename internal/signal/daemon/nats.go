package daemon

import (
	"cmp"
	"context"
	"crypto/tls"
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
//
// The NATS client reconnects by itself, but closes for good at an error that it
// does not know, and stays connected, and deaf, if a subscription is denied. The
// bus makes a new connection in both cases.
type natsBus struct {
	address string
	log     *slog.Logger

	conn    atomic.Pointer[nats.Conn]
	up      atomic.Bool
	fault   atomic.Pointer[string] // the last that was logged in this outage
	queue   chan *nats.Msg         // since the client's own Publish waits for a full socket
	sent    chan struct{}
	dropped atomic.Uint64
}

// dialNATS waits for so long for a NATS that cannot be reached, but not for one
// that waiting would not mend.
func dialNATS(ctx context.Context, address string, wait time.Duration, log *slog.Logger) (*natsBus, error) {
	b := &natsBus{address: address, log: log, queue: make(chan *nats.Msg, busQueue), sent: make(chan struct{})}
	deadline := time.Now().Add(wait)
	for err := b.connect(); err != nil; err = b.connect() {
		if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
			return nil, errors.New("the NATS URL is not of the form nats://HOST:PORT") // It may hold a password.
		}
		_, distrusted := errors.AsType[*tls.CertificateVerificationError](err)
		if distrusted || errors.Is(err, nats.ErrAuthorization) || !time.Now().Before(deadline) {
			return nil, fmt.Errorf("cannot connect to NATS: %w", err)
		}
		b.report("waiting for NATS", err)
		select {
		case <-time.After(busRetry):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	go b.send()
	return b, nil
}

func (b *natsBus) connect() error {
	conn, err := nats.Connect(b.address,
		nats.Name("baton signal"),
		nats.NoEcho(),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(busRetry),
		nats.ReconnectBufSize(-1), // News from before an outage is of no use after it.
		nats.PingInterval(2*time.Second),
		nats.FlusherTimeout(2*time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { b.lose(err) }),
		nats.ErrorHandler(func(conn *nats.Conn, _ *nats.Subscription, err error) {
			b.report("NATS failed", err)
			if isDenial(err) {
				conn.Close()
			}
		}),
	)
	if err == nil {
		b.conn.Store(conn)
	}
	return err
}

func isDenial(err error) bool {
	return errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrMaxSubscriptionsExceeded)
}

func (b *natsBus) lose(cause error) {
	if wasUp := b.up.Swap(false); wasUp {
		b.log.Warn("lost NATS", "error", cause)
	}
}

// report logs a fault, unless it only repeats the last.
func (b *natsBus) report(message string, err error) {
	text := err.Error()
	if last := b.fault.Swap(&text); last == nil || *last != text {
		b.log.Warn(message, "error", text)
	}
}

func (b *natsBus) send() {
	defer close(b.sent)
	for message := range b.queue {
		if err := b.conn.Load().PublishMsg(message); err != nil {
			b.dropped.Add(1)
		}
	}
	_ = b.conn.Load().FlushTimeout(busFlushTimeout) // Failing that, the others time this server out.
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
	subscribe := func() error { return subscribeAndTry(b.conn.Load(), topics, inbox) }
	if err := subscribe(); err != nil {
		return nil, err
	}
	b.up.Store(true)
	b.fault.Store(nil)

	stop := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case message := <-inbox:
				receive(message.Data)
			case <-stop:
				return
			}
		}
	})
	running.Go(func() {
		for {
			select {
			case <-time.After(busRetry):
				b.tend(subscribe)
			case <-stop:
				return
			}
		}
	})
	return func() {
		close(stop)
		running.Wait()
	}, nil
}

// subscribeAndTry also publishes where nobody listens, since NATS tells of a
// missing permission only when it is needed. It closes a connection that fails.
func subscribeAndTry(conn *nats.Conn, topics []string, inbox chan *nats.Msg) (err error) {
	for _, topic := range topics {
		_, failure := conn.ChanSubscribe(subjectPrefix+topic, inbox)
		err = cmp.Or(err, failure)
	}
	err = cmp.Or(err, conn.Publish(subjectPrefix+"try", nil), conn.FlushTimeout(busAnswerTimeout))
	if err = cmp.Or(conn.LastError(), err); err != nil {
		conn.Close()
	}
	return err
}

// tend replaces a connection that has closed, and notes whether there is one that works.
func (b *natsBus) tend(subscribe func() error) {
	if conn := b.conn.Load(); conn.IsClosed() {
		b.lose(conn.LastError())
		err := b.connect()
		if err == nil {
			err = subscribe()
		}
		if err != nil {
			b.report("NATS failed", err)
		}
	}
	if b.up.Load() || !b.conn.Load().IsConnected() {
		return
	}
	b.up.Store(true)
	b.fault.Store(nil)
	b.log.Info("NATS is back")
	if conn := b.conn.Load(); !conn.IsConnected() { // It went in between, and nobody will say so again.
		b.lose(conn.LastError())
	}
}

// Close sends what is queued and ends the subscriptions. Nothing may Publish
// after it.
func (b *natsBus) Close() error {
	close(b.queue)
	select {
	case <-b.sent:
	case <-time.After(busFlushTimeout):
	}
	b.conn.Load().Close()
	<-b.sent
	return nil
}
