// Package demo runs a whole room in one process: a signal server, and peers on
// loopback WebRTC whose bots drive cars into a wall of crates.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling/server"
)

// Options are a demo's settings.
type Options struct {
	Peers int
	Mode  headless.Mode
	// Scene is the world, in which the bots take any vehicles. Nil means a yard
	// with a wall of crates.
	Scene *scene.Scene
	// CellSize is the edge of the room's cells in metres, or 0 for the default.
	CellSize float64
	// Wait keeps the cars parked until Go.
	Wait bool
	// Link is the bad link that each peer starts behind.
	Link netsim.Conditions
	// Record is the path of a recording, which the first peer starts.
	Record string
}

// Demo is a running room. Its methods may be called from any goroutine.
type Demo struct {
	Notices Notices

	options  Options
	recorder *headless.Recorder
	signal   *server.Listening
	waiting  atomic.Bool // the bots are not to start yet
	parked   atomic.Bool // the bots are to stop their cars for good
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu      sync.Mutex
	members []*Member
	joining int
	named   int   // members ever started
	failure error // the first that ended a member
}

// Member is one peer of the demo.
type Member struct {
	*headless.Peer
	// Manual, while true, makes the bot keep its hands off the controls.
	Manual atomic.Bool
	scene  *scene.Scene
}

// Start returns once every peer is in the room and ready. The context bounds
// only that; Close ends the demo.
func Start(ctx context.Context, options Options) (*Demo, error) {
	if options.Peers < 1 || options.Peers > MaxPeers {
		return nil, fmt.Errorf("the demo runs 1 to %d peers, not %d", MaxPeers, options.Peers)
	}
	if options.Scene == nil {
		options.Scene = Yard(options.Peers)
	}
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		return nil, err
	}
	d := &Demo{options: options, signal: signal, recorder: headless.NewRecorder(options.Record)}
	d.ctx, d.stop = context.WithCancel(context.WithoutCancel(ctx))
	d.waiting.Store(true)
	if err := d.fill(ctx); err != nil {
		_ = d.Close() // it could only repeat err
		return nil, err
	}
	d.waiting.Store(options.Wait)
	return d, nil
}

func (d *Demo) fill(ctx context.Context) error {
	for range d.options.Peers {
		if _, err := d.Add(ctx); err != nil {
			return err
		}
	}
	timeout := time.After(readyTimeout)
	for _, member := range d.Members() {
		select {
		case <-member.Ready():
		case <-member.Gone():
			return fmt.Errorf("%s failed: %w", member.Name, d.Close())
		case <-timeout:
			return fmt.Errorf("%s was not ready within %v", member.Name, readyTimeout)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Go lets the bots drive, if they were told to wait.
func (d *Demo) Go() { d.waiting.Store(false) }

// URL is the room's, which other peers on this machine can join.
func (d *Demo) URL() string { return d.signal.URL("demo") }

// Members returns the living peers, oldest first.
func (d *Demo) Members() []*Member {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.members)
}

// Member returns the living peer of that name, or nil.
func (d *Demo) Member(name string) *Member {
	for _, member := range d.Members() {
		if member.Name == name {
			return member
		}
	}
	return nil
}

// Add starts one more peer, which is ready a little later. Its bot takes a
// vehicle if one is free.
func (d *Demo) Add(ctx context.Context) (*Member, error) {
	number, err := d.reserve()
	if err != nil {
		return nil, err
	}
	defer d.running.Done()
	options := headless.Options{
		URL:     d.URL(),
		Mesh:    mesh.Options{Name: peerName(number), Loopback: true},
		Mode:    d.options.Mode,
		Session: baton.Config{Scene: d.options.Scene, CellSize: d.options.CellSize},
		Players: d.options.Peers,
		Link:    d.options.Link,
		Record:  d.recorder,
	}
	if number >= d.options.Peers {
		options.Players = 1
	}
	peer, err := headless.Join(ctx, options)

	d.mu.Lock()
	defer d.mu.Unlock()
	d.joining--
	if err != nil {
		return nil, fmt.Errorf("%s could not join: %w", options.Mesh.Name, err)
	}
	member := &Member{Peer: peer, scene: d.options.Scene}
	member.Observe(faultWatcher{&d.Notices, member.Name})
	d.members = append(d.members, member)
	d.running.Go(func() { d.remove(member, member.Run(d.ctx)) })
	d.running.Go(func() { newBot(d, member, number).run() })
	return member, nil
}

// reserve takes a place in the room, and makes Close wait for the one who fills it.
func (d *Demo) reserve() (number int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ctx.Err() != nil {
		return 0, errors.New("the demo is over")
	}
	if len(d.members)+d.joining >= MaxPeers {
		return 0, fmt.Errorf("the demo is full at %d peers", MaxPeers)
	}
	d.running.Add(1)
	d.joining++
	d.named++
	return d.named - 1, nil
}

// Kill ends a peer as a crash would: it falls silent and hands nothing over.
func (d *Demo) Kill(member *Member) {
	member.Link.SetCut(true)
	member.Quit()
	d.remove(member, nil)
}

func (d *Demo) remove(member *Member, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.failure = cmp.Or(d.failure, fmt.Errorf("%s: %w", member.Name, err))
		d.Notices.addf("%s has failed: %v", member.Name, err)
	}
	place := slices.Index(d.members, member)
	if place < 0 {
		return
	}
	d.members = slices.Delete(d.members, place, place+1)
	if d.recorder != nil && d.options.Mode.SendsInputs() && member.Name == peerName(0) && d.ctx.Err() == nil {
		d.Notices.addf("The recording ends here: in the input modes only %s can make it. %s holds all up to now.", member.Name, d.options.Record)
	}
}

// Close makes every peer leave, and stops the signal server. It returns the
// first error that ended a peer.
func (d *Demo) Close() error {
	d.mu.Lock()
	d.stop()
	d.mu.Unlock()
	d.running.Wait()
	return errors.Join(d.failure, d.signal.Close())
}

var colours = []string{"red", "blue", "green", "amber", "violet", "teal", "pink", "lime"}

func peerName(number int) string {
	name := colours[number%len(colours)]
	if round := number / len(colours); round > 0 {
		return fmt.Sprintf("%s%d", name, round+1)
	}
	return name
}
