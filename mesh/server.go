package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

func dialWithin(ctx context.Context, client *signaling.Client, timeout time.Duration) (*signaling.Conn, signaling.Welcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v", timeout))
	defer cancel()
	return client.Dial(ctx)
}

// dialFirst waits for a server that says that it is restarting, and otherwise
// fails at once.
func dialFirst(ctx context.Context, client *signaling.Client) (*signaling.Conn, signaling.Welcome, error) {
	start := time.Now()
	var patience time.Duration
	if runtime.GOOS == "js" {
		patience = firstDialTimeout // A page cannot tell a proxy's 502 from any other failure.
	}
	for pause, timeout := minRedialPause, firstDialTimeout; ; pause = min(2*pause, maxRedialPause) {
		conn, welcome, err := dialWithin(ctx, client, timeout)
		if _, refused := errors.AsType[*signaling.Refusal](err); errors.Is(err, signaling.ErrDraining) || errors.Is(err, signaling.ErrUnavailable) {
			patience = restartTimeout
		} else if err == nil || refused {
			return conn, welcome, err
		}
		timeout = min(patience-time.Since(start)-pause, firstDialTimeout)
		if timeout < redialTimeout {
			return nil, welcome, err
		}
		if stopped := sleepAbout(ctx, pause); stopped != nil {
			return nil, welcome, fmt.Errorf("%w, after: %w", stopped, err)
		}
	}
}

// sleepAbout waits for a random half to all of a pause, which spreads out the peers
// of a server that has just restarted.
func sleepAbout(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause - rand.N(pause/2)):
		return nil
	}
}

// serverState is what we have from the signal server.
type serverState struct {
	connected bool
	unsent    chan outgoingSignal
	// hangUp ends the present connection, and doubted says that it has been used in
	// this outage.
	hangUp  context.CancelCauseFunc
	doubted bool
	// ice holds the servers for new links. Its edition goes up when they change.
	ice        iceURLs
	iceEdition int
	// iceFault says why a server was left out of ice, if one was.
	iceFault error
}

type outgoingSignal struct {
	to      transport.Peer
	payload []byte
}

func (m *Mesh) sendThroughServer(to transport.Peer, payload []byte) {
	select {
	case m.server.unsent <- outgoingSignal{to, payload}:
	default:
	}
}

// stayConnected serves a connection to the server, and then its successors,
// until ctx ends.
func (m *Mesh) stayConnected(ctx context.Context, client *signaling.Client, conn *signaling.Conn) {
	for conn != nil {
		err := m.serve(ctx, conn)
		if ctx.Err() != nil {
			return
		}
		m.log.Info("lost the signal server; play goes on, and it will be redialled", "error", err)
		m.locked(m.disconnected)
		conn = m.reconnect(ctx, client, err)
	}
}

func (m *Mesh) serve(staying context.Context, conn *signaling.Conn) error {
	ctx, cancel := context.WithCancelCause(staying)
	var writer sync.WaitGroup
	defer writer.Wait()
	defer func() {
		if staying.Err() == nil {
			conn.Drop() // A goodbye would give up the place that the redial needs.
		} else {
			conn.Close()
		}
	}()
	defer cancel(nil)

	var unsent chan outgoingSignal
	m.locked(func(time.Time) { unsent, m.server.hangUp = m.server.unsent, cancel })
	writer.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case s := <-unsent:
				if err := conn.Send(s.to, s.payload); err != nil {
					m.log.Debug("could not send a signal", "peer", s.to.Name, "error", err)
				}
			}
		}
	})
	for {
		event, err := conn.Receive(ctx)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		m.locked(func(now time.Time) { m.heardFromServer(event, now) })
	}
}

var errAllSilent = errors.New("every peer fell silent at once, so this machine's address may have changed")

// doubtServer redials when everybody has fallen silent, although the server says
// that they are there. After a change of address the socket is dead too, and by
// the time that its pings were missed, the room would have given this peer up.
func (m *Mesh) doubtServer(now time.Time) {
	missed := false
	for _, p := range m.peers {
		if p.member && now.Sub(p.confirmed) < muteAfter {
			m.server.doubted = false
			return
		}
		missed = missed || p.member && p.onServer
	}
	if missed && !m.server.doubted && m.server.hangUp != nil {
		m.server.doubted = true
		m.server.hangUp(errAllSilent)
	}
}

// reconnect redials until it succeeds, and returns nil if ctx ends first.
func (m *Mesh) reconnect(ctx context.Context, client *signaling.Client, lastErr error) *signaling.Conn {
	pause := minRedialPause
	for tries := 1; ; tries++ {
		if refusal, ok := errors.AsType[*signaling.Refusal](lastErr); ok && !refusal.Temporary() {
			m.log.Warn("newcomers cannot reach this peer until the signal server admits it again", "error", refusal)
			pause = refusedPause
		}
		if stopped := sleepAbout(ctx, pause); stopped != nil {
			return nil
		}
		pause = min(2*pause, maxRedialPause)

		timeout := redialTimeout
		if tries%4 == 0 {
			timeout = firstDialTimeout
		}
		conn, welcome, err := dialWithin(ctx, client, timeout)
		if err == nil {
			m.log.Info("reconnected to the signal server")
			m.locked(func(now time.Time) { m.welcomed(welcome, now) })
			return conn
		}
		lastErr = err
	}
}

func (m *Mesh) welcomed(welcome signaling.Welcome, now time.Time) {
	m.server.connected = true
	m.server.unsent = make(chan outgoingSignal, maxUnsentSignals)
	m.useICEServers(welcome.ICEServers)
	m.chooseSponsors(welcome.Members, now)
	for _, p := range m.peers {
		p.expected = false
	}
	for _, member := range welcome.Members {
		m.heardFromServer(signaling.Event{Kind: signaling.Joined, Peer: member}, now)
	}
	m.wakeJoin()
}

func (m *Mesh) disconnected(time.Time) {
	m.server.connected, m.server.unsent = false, nil
	for _, p := range m.peers {
		p.onServer = false
	}
}

func (m *Mesh) heardFromServer(event signaling.Event, now time.Time) {
	switch event.Kind {
	case signaling.Joined:
		if p := m.introduce(event.Peer, now); p != nil {
			m.redialNow(p, now)
		}
	case signaling.Signal:
		if p := m.introduce(event.Peer, now); p != nil {
			m.receiveSignal(p, event.Payload, throughServer, now)
		}
	case signaling.Left:
		// Only its socket has closed, which says nothing of its links.
		if p := m.peers[event.Peer.Instance]; p != nil {
			p.onServer, p.expected = false, false
			m.wakeJoin()
		}
	case signaling.Renewed:
		m.useICEServers(event.ICEServers)
	}
}
