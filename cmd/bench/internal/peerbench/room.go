package peerbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/baton/baton/signaling/server"
)

const (
	maxPeers = 32
	// patience is how long a room may take to become whole, and a player to answer.
	patience = time.Minute
)

// Launcher returns the command of a process that calls Play on its standard
// input and output.
type Launcher func() *exec.Cmd

// room is a signal server in this process, and its players' processes.
type room struct {
	launch   Launcher
	sendRate float64
	signal   *server.Listening
	players  []*process
}

func openRoom(ctx context.Context, launch Launcher, peers int, sendRate float64) (*room, error) {
	if peers < 2 || peers > maxPeers {
		return nil, fmt.Errorf("cannot run %d peers: it must be from 2 to %d", peers, maxPeers)
	}
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		return nil, err
	}
	r := &room{launch: launch, sendRate: sendRate, signal: signal, players: make([]*process, peers)}
	for number := 0; number < peers && err == nil; number++ {
		err = r.start(number)
	}
	if err == nil {
		err = r.awaitWhole(ctx)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// start fills a seat, and returns when its player is linked to the room.
func (r *room) start(number int) error {
	p := &process{name: fmt.Sprint("peer", number), command: r.launch()}
	input, inErr := p.command.StdinPipe()
	output, outErr := p.command.StdoutPipe()
	p.command.Stderr = os.Stderr
	if err := errors.Join(inErr, outErr, p.command.Start()); err != nil {
		return fmt.Errorf("starting %s: %w", p.name, err)
	}
	p.input, p.output, r.players[number] = input, json.NewDecoder(output), p
	place := seat{URL: r.signal.URL("circuit"), Number: number, Peers: len(r.players), SendRate: r.sendRate}
	if err := json.NewEncoder(input).Encode(place); err != nil {
		return fmt.Errorf("starting %s: %w", p.name, err)
	}
	_, err := p.ask(report)
	return err
}

// awaitWhole waits until everybody drives, and has everybody else in the room.
// It must hold twice in a row, lest a killed peer be taken for its successor.
func (r *room) awaitWhole(ctx context.Context) error {
	// Patience is counted in rounds of answers, so that it stretches while the
	// machine is too busy to run the players.
	const round = 100 * time.Millisecond
	for held, waited := 0, time.Duration(0); held < 2; waited += round {
		var lacks []error
		for _, p := range r.players {
			s, err := p.ask(report)
			if err != nil {
				return err
			}
			if !s.Driving || len(s.Peers) != len(r.players) {
				lacks = append(lacks, fmt.Errorf("%s has the peers %v, the links %v, and its car: %v", p.name, s.Peers, s.Links, s.Driving))
			}
		}
		if held++; len(lacks) > 0 {
			if held = 0; waited > patience {
				return fmt.Errorf("the room is not whole after %v: %w", patience, errors.Join(lacks...))
			}
		}
		if err := pause(ctx, round); err != nil {
			return err
		}
	}
	return nil
}

func (r *room) close() {
	for _, p := range r.players {
		if p != nil {
			p.kill()
		}
	}
	_ = r.signal.Close() // Nobody is left to be affected.
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// process is the other end of Play.
type process struct {
	name    string
	command *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
}

func (p *process) ask(o order) (answer status, err error) {
	defer p.killIfStuck().Stop()
	if err = json.NewEncoder(p.input).Encode(o); err == nil {
		err = p.output.Decode(&answer)
	}
	if err != nil {
		return answer, fmt.Errorf("%s did not answer %q: %w", p.name, o, err)
	}
	return answer, nil
}

// quit has the player hand over and leave.
func (p *process) quit() error {
	defer p.killIfStuck().Stop()
	if err := errors.Join(p.input.Close(), p.command.Wait()); err != nil {
		return fmt.Errorf("%s did not quit cleanly: %w", p.name, err)
	}
	return nil
}

// kill ignores errors, which only say that the process was killed or had ended.
func (p *process) kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func (p *process) killIfStuck() *time.Timer {
	return time.AfterFunc(patience, func() { _ = p.command.Process.Kill() })
}
