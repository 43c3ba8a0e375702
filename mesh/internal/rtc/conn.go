// Package rtc is one WebRTC connection that carries datagrams: pion's own stack
// in a native program, and the browser's under js/wasm.
package rtc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pion/transport/v5"
	"github.com/pion/webrtc/v4"
)

// Config describes one connection.
type Config struct {
	// Offers is true at exactly one of the two ends.
	Offers     bool
	Loopback   bool
	ICEServers []webrtc.ICEServer
	Logger     *slog.Logger
	// Network replaces the machine's network in tests.
	Network transport.Net
	// Sent grows by every byte put on the wire, from the IP header up.
	Sent *atomic.Uint64
}

// Handler hears from a Conn, on any goroutine. Its methods may call the Conn's.
type Handler interface {
	// Described and Found give what must be passed to the other end.
	Described(sdp string)
	Found(candidate string)
	Opened()
	// Received may keep the message.
	Received(message []byte)
	// Failed reports that the connection has ended without a call to Close.
	Failed(err error)
}

// ErrLost is wrapped by the failures that the network or the other end's leaving
// can explain. Any other is a fault of one end's WebRTC.
var ErrLost = errors.New("the connection is lost")

var errClosedByPeer = fmt.Errorf("%w: the other end closed it", ErrLost)

// Conn is one connection. None of its methods blocks.
type Conn struct {
	config  Config
	handler Handler

	descriptions chan string
	candidates   chan string
	opened       chan struct{}
	failures     chan error
	life         context.Context
	stop         context.CancelFunc

	channels  atomic.Pointer[channels] // nil unless it is open
	path      atomic.Pointer[Path]
	foundPath atomic.Bool
}

// New returns a connection that starts when Run is called.
func New(config Config, handler Handler) *Conn {
	c := &Conn{
		config:       config,
		handler:      handler,
		descriptions: make(chan string, 1),
		candidates:   make(chan string, MaxCandidates),
		opened:       make(chan struct{}, 1),
		failures:     make(chan error, 1),
	}
	c.life, c.stop = context.WithCancel(context.Background())
	c.path.Store(&Path{})
	return c
}

// SetDescription passes on the other end's offer or answer. Only the first counts.
func (c *Conn) SetDescription(sdp string) { offer(c.descriptions, sdp) }

// AddCandidate passes on one of the other end's addresses. One that comes before
// the description is kept for it.
func (c *Conn) AddCandidate(candidate string) { offer(c.candidates, candidate) }

// Path returns the path in use.
func (c *Conn) Path() Path { return *c.path.Load() }

// FoundPath reports whether ICE has connected, which it does before the connection opens.
func (c *Conn) FoundPath() bool { return c.foundPath.Load() }

// Send sends a message, or drops it if the connection is not open or is backed up.
// In an outage it is sent only once.
func (c *Conn) Send(message []byte, inOutage bool) {
	open := c.channels.Load()
	if open == nil || open.buffered() > maxBuffered() {
		return
	}
	channel := open.usual
	if inOutage {
		channel = open.inOutage
	}
	if channel.Send(message) == nil {
		c.countMessage(len(message))
	}
}

func maxBuffered() uint64 {
	if runtime.GOOS == "js" {
		return maxHeldInBrowser
	}
	return maxUnackedInPion
}

// Drained reports whether everything sent has got out.
func (c *Conn) Drained() bool {
	open := c.channels.Load()
	return open == nil || open.buffered() == 0
}

// Close makes Run return.
func (c *Conn) Close() { c.stop() }

// Run serves the connection until it fails or is closed, and frees all it holds.
func (c *Conn) Run() {
	defer c.stop()
	pc, err := newPeerConnection(c.life, c.config)
	if err != nil {
		c.handler.Failed(fmt.Errorf("setting up WebRTC: %w", err))
		return
	}
	if err := c.serve(pc); err != nil {
		c.handler.Failed(err)
	}
	c.stop()
	c.channels.Store(nil)
	if err := closePeerConnection(pc); err != nil {
		c.config.Logger.Debug("closing a link", "error", err)
	}
}

func (c *Conn) serve(pc *webrtc.PeerConnection) error {
	open, err := c.makeChannels(pc)
	if err != nil {
		return fmt.Errorf("making the data channels: %w", err)
	}
	defer releaseChannel(open.usual)
	defer releaseChannel(open.inOutage)
	release := c.watch(pc)
	defer release()
	if c.config.Offers {
		if err := c.describe(pc); err != nil {
			return fmt.Errorf("making the offer: %w", err)
		}
	}

	review := time.NewTicker(pathReview)
	defer review.Stop()
	descriptions := c.descriptions
	var candidates <-chan string // They wait in their queue until the description is set.
	for {
		select {
		case <-c.life.Done():
			return nil
		case err := <-c.failures:
			return err
		case sdp := <-descriptions:
			if err := c.accept(pc, withoutCandidates(sdp)); err != nil {
				return fmt.Errorf("using the other end's description: %w", err)
			}
			descriptions, candidates = nil, c.candidates
		case candidate := <-candidates:
			err := pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16)})
			if err != nil {
				c.config.Logger.Debug("ignoring an ICE candidate", "error", err)
			}
		case <-c.opened:
			c.reviewPath(pc)
			c.channels.Store(open)
			c.handler.Opened()
		case <-review.C:
			c.reviewPath(pc)
			c.countKeepAlive()
		}
	}
}

// watch listens to the connection until release is called.
func (c *Conn) watch(pc *webrtc.PeerConnection) (release func()) {
	pc.OnICEConnectionStateChange(func(state webrtc.ICEConnectionState) {
		if state == webrtc.ICEConnectionStateConnected || state == webrtc.ICEConnectionStateCompleted {
			c.foundPath.Store(true)
		}
	})
	pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			offer(c.failures, fmt.Errorf("%w: it is %s", ErrLost, state))
		}
	})
	return onCandidate(pc, func(candidate string) {
		// The third field is the transport. Nobody listens for ICE over TCP.
		if fields := strings.Fields(candidate); len(fields) > 2 && strings.EqualFold(fields[2], "udp") {
			c.handler.Found(candidate)
		}
	})
}

func (c *Conn) accept(pc *webrtc.PeerConnection, sdp string) error {
	if c.config.Offers {
		return pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: sdp})
	}
	if err := pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: sdp}); err != nil {
		return err
	}
	return c.describe(pc)
}

// withoutCandidates leaves the addresses to AddCandidate, where they can be counted.
func withoutCandidates(sdp string) string {
	var kept strings.Builder
	for line := range strings.Lines(sdp) {
		if !strings.Contains(line, "a=candidate") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (c *Conn) describe(pc *webrtc.PeerConnection) (err error) {
	var description webrtc.SessionDescription
	if c.config.Offers {
		description, err = pc.CreateOffer(nil)
	} else {
		description, err = pc.CreateAnswer(nil)
	}
	if err != nil {
		return err
	}
	if err := pc.SetLocalDescription(description); err != nil {
		return err
	}
	c.handler.Described(description.SDP)
	return nil
}

func (c *Conn) reviewPath(pc *webrtc.PeerConnection) {
	if path, ok := selectedPath(c.life, pc); ok {
		c.path.Store(&path)
	}
}

// offer queues a value unless the queue is full.
func offer[T any](queue chan<- T, value T) {
	select {
	case queue <- value:
	default:
	}
}
