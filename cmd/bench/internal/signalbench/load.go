// Package signalbench is the signal server's load test.
package signalbench

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

const (
	// dialers is how many peers join at a time.
	dialers = 32
	// stampSize is the bytes of a payload that say when it was due.
	stampSize = 8
	// maxSignals bounds the samples kept.
	maxSignals = 50_000_000
	// grace is how long after the last signal was sent the rest count as lost.
	grace = 2 * time.Second
)

// Load says what to put a server through. The peers join, and then send each
// other Rate payloads a second in all, for Duration.
type Load struct {
	Peers, RoomSize int
	Rate, Payload   int
	Duration        time.Duration
}

// Result is what a test measured.
type Result struct {
	JoinsPerSecond float64 `json:"joins_per_second"`
	Sent           int     `json:"sent"`
	Lost           int     `json:"lost"`
	// The relay times run from when a payload was due to be sent, so a stall
	// counts against every payload that it held up.
	P50Millis float64 `json:"p50_ms"`
	P99Millis float64 `json:"p99_ms"`
	MaxMillis float64 `json:"max_ms"`
	// ServerMB is the server's peak memory, and ServerCPU all that it used.
	ServerMB  float64 `json:"server_mb"`
	ServerCPU float64 `json:"server_cpu_seconds"`
}

func (l Load) signals() float64 { return float64(l.Rate) * l.Duration.Seconds() }

func (l Load) check() error {
	switch {
	case l.RoomSize < 2 || l.Peers < l.RoomSize || l.Peers%l.RoomSize != 0:
		return fmt.Errorf("%d peers do not make whole rooms of %d, and a room needs at least 2", l.Peers, l.RoomSize)
	case l.Payload < stampSize || l.Payload > signaling.MaxPayload:
		return fmt.Errorf("a payload of %d bytes is not between %d and %d", l.Payload, stampSize, signaling.MaxPayload)
	case l.Rate < 1 || l.signals() < 1 || l.signals() > maxSignals:
		return fmt.Errorf("%d a second for %v is not between 1 and %d payloads", l.Rate, l.Duration, maxSignals)
	}
	return nil
}

// Run starts a command that calls Serve, and puts it under load.
func Run(ctx context.Context, load Load, serve *exec.Cmd) (Result, error) {
	if err := load.check(); err != nil {
		return Result{}, err
	}
	server, err := startChild(serve)
	if err != nil {
		return Result{}, err
	}
	result, loadErr := measure(ctx, load, server.address)
	memory, cpu, err := server.stop()
	result.ServerMB, result.ServerCPU = float64(memory)/1e6, cpu.Seconds()
	return result, errors.Join(loadErr, err)
}

type peer struct {
	self transport.Peer
	conn *signaling.Conn
}

// crowd is the peers of one test.
type crowd struct {
	load      Load
	epoch     time.Time
	peers     []peer
	listening sync.WaitGroup
	fail      context.CancelCauseFunc

	mu       sync.Mutex
	delays   []time.Duration
	complete chan struct{} // closed when every payload has arrived
}

func measure(ctx context.Context, load Load, address string) (Result, error) {
	ctx, fail := context.WithCancelCause(ctx)
	c := &crowd{load: load, epoch: time.Now(), peers: make([]peer, load.Peers), fail: fail, complete: make(chan struct{})}
	defer c.listening.Wait()
	defer fail(nil)

	c.join(ctx, address)
	result := Result{JoinsPerSecond: float64(load.Peers) / time.Since(c.epoch).Seconds(), Sent: int(load.signals())}
	c.send(ctx, result.Sent)
	select {
	case <-c.complete:
	case <-time.After(grace):
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.delays) == 0 {
		return result, errors.New("no payload arrived")
	}
	slices.Sort(c.delays)
	quantile := func(q float64) float64 { return c.delays[int(q*float64(len(c.delays)-1))].Seconds() * 1000 }
	result.Lost = result.Sent - len(c.delays)
	result.P50Millis, result.P99Millis, result.MaxMillis = quantile(0.5), quantile(0.99), quantile(1)
	return result, nil
}

func (c *crowd) join(ctx context.Context, address string) {
	var joining sync.WaitGroup
	for first := range dialers {
		joining.Go(func() {
			for i := first; i < len(c.peers) && ctx.Err() == nil; i += dialers {
				if err := c.dial(ctx, address, i); err != nil {
					c.fail(fmt.Errorf("peer %d: %w", i, err))
				}
			}
		})
	}
	joining.Wait()
}

func (c *crowd) dial(ctx context.Context, address string, i int) error {
	client, err := signaling.NewClient(fmt.Sprintf("ws://%s/room%d", address, i/c.load.RoomSize), fmt.Sprint("peer", i), "")
	if err != nil {
		return err
	}
	conn, _, err := client.Dial(ctx)
	if err != nil {
		return err
	}
	c.peers[i] = peer{client.Self(), conn}
	c.listening.Go(func() {
		defer conn.Close()
		for {
			event, err := conn.Receive(ctx)
			if err != nil {
				c.fail(fmt.Errorf("peer %d: %w", i, err))
				return
			}
			if event.Kind == signaling.Signal {
				c.record(time.Since(c.epoch) - time.Duration(binary.LittleEndian.Uint64(event.Payload)))
			}
		}
	})
	return nil
}

func (c *crowd) record(delay time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.delays = append(c.delays, delay); len(c.delays) == int(c.load.signals()) {
		close(c.complete)
	}
}

// send keeps to its schedule however slowly payloads arrive. Each goes from a
// random peer to a random room-mate.
func (c *crowd) send(ctx context.Context, count int) {
	random := rand.New(rand.NewPCG(1, 1))
	payload := make([]byte, c.load.Payload)
	size := c.load.RoomSize
	start := time.Since(c.epoch)
	for n := 0; n < count && ctx.Err() == nil; n++ {
		due := start + time.Duration(n)*time.Second/time.Duration(c.load.Rate)
		time.Sleep(due - time.Since(c.epoch))
		binary.LittleEndian.PutUint64(payload, uint64(due))
		from := random.IntN(len(c.peers))
		to := from/size*size + (from+1+random.IntN(size-1))%size
		if err := c.peers[from].conn.Send(c.peers[to].self, payload); err != nil {
			c.fail(fmt.Errorf("peer %d: %w", from, err))
		}
	}
}
