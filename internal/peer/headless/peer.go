// Package headless runs a peer with no game round it: a session of any mode, on
// a mesh, behind the line protocol.
package headless

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

// Mode says what a room synchronises.
type Mode string

// The modes. The zero value means State.
const (
	State      Mode = "state"
	Lockstep   Mode = "lockstep"
	Optimistic Mode = "optimistic"
	Rollback   Mode = "rollback"
)

// SendsInputs reports whether every peer simulates everything, from the inputs of all.
func (m Mode) SendsInputs() bool { return m != State && m != "" }

// Options are a peer's settings.
type Options struct {
	URL  string
	Mesh mesh.Options
	Mode Mode
	// Session has the settings of the state mode. The input modes use its Scene,
	// TickRate and Budget.
	Session baton.Config
	// RemoveCheats votes to remove every peer that is convicted.
	RemoveCheats bool
	// Players is how many peers tick 0 waits for, in the input modes.
	Players int
	// InputDelay is the least ticks by which they hold local input back.
	InputDelay int
	// Spectate joins an input mode without playing.
	Spectate bool
	// SyncTest runs this many ticks again after each one, and ends the peer with
	// an error if they come out differently.
	SyncTest int
	// Link is a bad link to put between this peer and all others.
	Link netsim.Conditions
	// Record, if set, makes a recording.
	Record *Recorder
	// Save, if set, keeps a room of the state mode. What it holds replaces the Scene.
	Save *SaveFile
}

// Peer is one member of a room. It takes part while its Run runs.
type Peer struct {
	*protocol.Server
	Name string
	// Link impairs this peer's datagrams in both directions, from any goroutine.
	Link *netsim.Impaired
}

// Join enters a room. The caller must call Run, which also leaves it again.
func Join(ctx context.Context, options Options) (*Peer, error) {
	if err := options.Session.Validate(); err != nil {
		return nil, err
	}
	if options.Mode.SendsInputs() {
		if _, err := options.inputConfig(); err != nil {
			return nil, err
		}
	}
	network, err := mesh.Join(ctx, options.URL, options.Mesh)
	if err != nil {
		return nil, err
	}
	link := netsim.Impair(network, rand.Uint64(), nil)
	link.Set(options.Link)
	room, err := open(link, options)
	if err != nil {
		return nil, errors.Join(err, link.Close())
	}
	return &Peer{Server: protocol.NewServer(room, network), Name: options.Mesh.Name, Link: link}, nil
}

func open(network transport.Transport, options Options) (protocol.Room, error) {
	if options.Record == nil {
		return openMode(network, options, nil)
	}
	inputs, err := options.Record.join(options.Mode)
	if err != nil {
		return nil, err
	}
	room, err := openMode(network, options, inputs)
	if err != nil {
		return nil, errors.Join(err, options.Record.leave())
	}
	return recordedRoom{room, options.Record}, nil
}

func openMode(network transport.Transport, options Options, inputs io.Writer) (protocol.Room, error) {
	if options.Mode.SendsInputs() {
		return openInputs(network, options, inputs)
	}
	return openState(network, options)
}

// Speak runs the peer with the line protocol on in and out. With no in, it
// writes plain text for a person. The end of in does not stop it, but the end
// of out does. It returns when out has taken the last event.
func (p *Peer) Speak(ctx context.Context, in io.Reader, out io.Writer) error {
	var client *protocol.Client
	if in == nil {
		client = p.AttachPlain(out)
	} else {
		client = p.Attach(out)
		go client.ReadOps(in)
	}
	go func() {
		<-client.Done()
		p.Quit()
	}()
	err := p.Run(ctx)
	if failed := client.Close(); failed != nil {
		err = errors.Join(err, fmt.Errorf("left the room, and events could not be written: %w", failed))
	}
	return err
}
