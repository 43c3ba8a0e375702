// Package peerbench measures rooms of real peers, each a process of its own on
// loopback WebRTC: what a peer costs, and whether that grows under churn.
package peerbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/mesh"
)

// seat is a player's place in a room, and the first thing that its process reads.
type seat struct {
	URL           string
	Number, Peers int
	SendRate      float64
}

// order is what a player is asked to do. It answers each with a status.
type order string

const (
	report order = "report"
	// weigh also collects the garbage, and fills in the status's Usage.
	weigh order = "weigh"
	// rejoin leaves the room and enters it again, in the same process.
	rejoin order = "rejoin"
	// litter spawns a crate, removes an earlier one, and sends everyone a message.
	litter order = "litter"
)

type status struct {
	Driving bool
	// Peers are those in the room, and Links describe what the transport reaches.
	Peers, Links []string
	// Sent is the bytes on the wire to the present peers.
	Sent  uint64
	Usage Usage
}

// Play is the work of one peer's process. It drives a car in circles and answers
// orders, until in ends.
func Play(ctx context.Context, in io.Reader, out io.Writer, log *slog.Logger) error {
	p := player{log: log}
	input := json.NewDecoder(in)
	if err := input.Decode(&p.seat); err != nil {
		return fmt.Errorf("reading the seat: %w", err)
	}
	orders := make(chan order)
	go func() {
		defer close(orders)
		for o := report; input.Decode(&o) == nil; {
			orders <- o
		}
	}()
	if err := p.join(ctx); err != nil {
		return err
	}
	for ; ctx.Err() == nil; p.frame() {
		select {
		case o, open := <-orders:
			if !open {
				return p.leave()
			}
			answer, err := p.obey(ctx, o)
			if err != nil {
				return err
			}
			if err := json.NewEncoder(out).Encode(answer); err != nil {
				return err
			}
		default:
		}
	}
	return p.leave()
}

type player struct {
	seat
	log      *slog.Logger
	room     *baton.Session
	car      string
	driving  bool
	littered int
}

func (p *player) join(ctx context.Context) error {
	name := fmt.Sprint("peer", p.Number)
	links, err := mesh.Join(ctx, p.URL, mesh.Options{Name: name, Loopback: true, Logger: p.log.With("self", name)})
	if err != nil {
		return err
	}
	p.car, p.driving = fmt.Sprint("car", p.Number), false
	if p.room, err = baton.NewSession(links, baton.Config{Scene: roomsim.Circuit(p.Peers), SendRate: p.SendRate}); err != nil {
		return errors.Join(err, links.Close())
	}
	return nil
}

func (p *player) leave() error {
	for p.room.Leave(); !p.room.Departed(); time.Sleep(time.Until(p.room.NextTick())) {
		p.room.Update(time.Now())
	}
	return p.room.Close()
}

func (p *player) frame() {
	for _, event := range p.room.Update(time.Now()) {
		if event.Kind == baton.Joined || event.Kind == baton.Left || event.Err != nil {
			p.log.Debug(event.Kind.String(), "self", p.room.Name(), "peer", event.Peer, "error", event.Err)
		}
	}
	p.driving = p.room.Drive(p.car, baton.Controls{Throttle: 0.5, Steer: 0.6}) == nil
	if !p.driving {
		_ = p.room.Enter(p.car) // It is tried again in the next frame.
	}
	time.Sleep(time.Until(p.room.NextTick()))
}

func (p *player) obey(ctx context.Context, o order) (answer status, err error) {
	switch o {
	case report:
	case weigh:
		answer.Usage, err = MeasureSelf()
	case rejoin:
		err = errors.Join(p.leave(), p.join(ctx))
	case litter:
		err = p.litter()
	}
	if err != nil {
		return answer, err
	}
	answer.Driving, answer.Peers = p.driving, p.room.Peers()
	for _, link := range p.room.Stats().Links {
		answer.Sent += link.BytesSent
		answer.Links = append(answer.Links, fmt.Sprintf("%s:%s:%.0f%%", link.Peer, link.Path, 100*link.Loss))
	}
	return answer, nil
}

func (p *player) litter() error {
	const kept = 4
	name := func(n int) string { return fmt.Sprintf("litter%d-%d", p.Number, n) }
	p.littered++
	crate := roomsim.Crate(name(p.littered), float64(40*p.Number+2*(p.littered%(2*kept))), 2, -20)
	err := errors.Join(p.room.Spawn(crate), p.room.Send("", make([]byte, 4000)))
	if p.littered > kept {
		err = errors.Join(err, p.room.Despawn(name(p.littered-kept)))
	}
	return err
}
