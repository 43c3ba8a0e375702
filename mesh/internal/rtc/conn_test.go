//go:build !js

package rtc

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/mesh/internal/fakenet"
)

// end is a Conn and a record of what it reports.
type end struct {
	*Conn
	sdp, candidates chan string
	messages        chan []byte
	open            chan struct{}
	failed          chan error
}

func newEnd(t *testing.T, network *fakenet.Network, offers bool) *end {
	e := &end{
		sdp: make(chan string, 1), candidates: make(chan string, 8), messages: make(chan []byte, 8),
		open: make(chan struct{}, 1), failed: make(chan error, 1),
	}
	e.Conn = New(Config{Offers: offers, Network: network.NewHost(), Logger: slog.New(slog.DiscardHandler), Sent: new(atomic.Uint64)}, e)
	var running sync.WaitGroup
	running.Go(e.Run)
	t.Cleanup(running.Wait)
	t.Cleanup(e.Close)
	return e
}

func (e *end) Described(sdp string)    { e.sdp <- sdp }
func (e *end) Found(candidate string)  { e.candidates <- candidate }
func (e *end) Opened()                 { e.open <- struct{}{} }
func (e *end) Received(message []byte) { e.messages <- message }
func (e *end) Failed(err error)        { e.failed <- err }

func receive[T any](t *testing.T, from <-chan T, what string) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(10 * time.Second):
		t.Fatalf("no %s", what)
	}
	return value
}

func TestCandidateBeforeItsOfferIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := fakenet.New(1, fakenet.Quality{Delay: 10 * time.Millisecond})
		a, b := newEnd(t, network, true), newEnd(t, network, false)
		// This is the only address that either end is ever told.
		b.AddCandidate(receive(t, a.candidates, "candidate"))
		time.Sleep(time.Second)
		b.SetDescription(receive(t, a.sdp, "offer"))
		a.SetDescription(receive(t, b.sdp, "answer"))
		receive(t, a.open, "opening")
		receive(t, b.open, "opening")

		// The fake network loses packets over 1,280 bytes.
		for _, inOutage := range []bool{false, true} {
			a.Send(make([]byte, MaxMessage), inOutage)
			if message := receive(t, b.messages, "message"); len(message) != MaxMessage {
				t.Errorf("got %d bytes", len(message))
			}
		}
		a.Close()
		if err := receive(t, b.failed, "news of the close"); err == nil {
			t.Error("no cause")
		}
	})
}

// They would get round the limit on candidates, each of which ICE sends packets to.
func TestCandidatesInADescriptionAreIgnored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := fakenet.New(1, fakenet.Quality{})
		a, b, bystander := newEnd(t, network, true), newEnd(t, network, false), network.NewHost()
		line := fmt.Sprintf("a=candidate:1 1 udp 1 %s 9 typ host\r\n", bystander.IP())
		b.SetDescription(receive(t, a.sdp, "offer") + line + "\r" + line)
		receive(t, b.sdp, "answer")
		time.Sleep(time.Second)
		if sent := b.config.Sent.Load(); sent > 0 {
			t.Errorf("%d bytes were sent", sent)
		}
	})
}

func TestMalformedOfferFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEnd(t, fakenet.New(1, fakenet.Quality{}), false)
		e.SetDescription("nonsense")
		if err := receive(t, e.failed, "failure"); err == nil {
			t.Error("no cause")
		}
	})
}
