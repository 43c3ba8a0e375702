package headless

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/rollback"
)

// ReplayOptions say what a replay prints.
type ReplayOptions struct {
	// JSON prints the line protocol's events, and not text for a person.
	JSON bool
	// Every is the time between state events. With 0, a recording of states gives
	// every frame, and one of inputs none.
	Every time.Duration
	// From and To bound the stretch of the room clock to play. A To of 0 is the end.
	From, To time.Duration
	// AllowRestores accepts a recording whose peer was restored, although the
	// inputs do not account for the world after that.
	AllowRestores bool
}

// Replay plays a recording as fast as it can. One of inputs is simulated again,
// and fails at the first hash that is not as recorded. One with a restore plays
// to its end and then fails, since a forger could put any world there.
func Replay(ctx context.Context, player *recording.Player, out io.Writer, options ReplayOptions) (err error) {
	lines := bufio.NewWriter(out)
	defer func() { err = errors.Join(err, lines.Flush()) }()
	if err := startAt(player, options.From); err != nil {
		return err
	}
	r := replay{player: player, out: lines, ReplayOptions: options}
	first := player.Frame()
	r.show(first)
	for ctx.Err() == nil {
		if options.To > 0 && r.last.Time >= options.To {
			break
		}
		events, err := player.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for _, event := range events {
			r.note(event)
		}
		r.show(player.Frame())
	}
	if ctx.Err() != nil {
		return errors.New("interrupted before the end")
	}
	if !options.JSON {
		r.summarise(first)
	}
	if r.jump != nil && !options.AllowRestores {
		return fmt.Errorf("not verified: at tick %d it jumps to a world that its inputs do not lead to; --allow-restores accepts that", r.jump.Tick)
	}
	return nil
}

func startAt(player *recording.Player, from time.Duration) error {
	if _, last := player.Span(); from > last {
		return fmt.Errorf("it ends at %.2f s, before %v", last.Seconds(), from)
	}
	if from == 0 {
		return nil // a seek would skip all that precedes a jump back to the start
	}
	return player.Seek(from)
}

// replay prints to a buffer, which keeps any error until it is flushed.
type replay struct {
	ReplayOptions
	player    *recording.Player
	out       *bufio.Writer
	last      recording.Frame
	started   bool
	hashes    int
	jump      *rollback.Restored // the first
	nextState time.Duration
}

// note prints an event of an input recording, and counts what was verified.
func (r *replay) note(event rollback.Event) {
	if translated, ok := translateInputEvent(event, ""); ok {
		r.print(translated)
	}
	switch e := event.(type) {
	case rollback.Confirmed:
		r.hashes++
	case rollback.Restored:
		r.jump = cmp.Or(r.jump, &e)
	}
}

func (r *replay) print(event protocol.Event) {
	if r.JSON {
		_, _ = r.out.Write(event.JSON())
	} else if event.Kind != protocol.KindOwner {
		fmt.Fprintf(r.out, "%7.2f s  %v\n", r.last.Time.Seconds(), event)
	}
}

func (r *replay) show(frame recording.Frame) {
	before := r.last
	r.last = frame
	if r.started && !r.player.Inputs() {
		r.printChanges(before, frame)
	}
	r.started = true
	const rounding = time.Millisecond
	if r.JSON && (r.Every > 0 || !r.player.Inputs()) && frame.Time+rounding >= r.nextState {
		if r.nextState += r.Every; r.nextState < frame.Time+rounding {
			r.nextState = frame.Time + r.Every
		}
		state := FrameState(frame)
		_, _ = r.out.Write(state.JSON())
	}
}

// printChanges gives the events that lie between two frames of states.
func (r *replay) printChanges(before, after recording.Frame) {
	for _, peer := range after.Peers {
		if !slices.Contains(before.Peers, peer) {
			r.print(protocol.Joined(peer))
		}
	}
	for _, peer := range before.Peers {
		if !slices.Contains(after.Peers, peer) {
			r.print(protocol.Left(peer))
		}
	}
	for _, key := range after.ChangedValues(before) {
		r.print(protocol.Value(key.Player, key.Key, after.Values[key], ""))
	}
	gone := make(map[string]*recording.Object, len(before.Objects))
	for i, object := range before.Objects {
		gone[object.Body.Name] = &before.Objects[i]
	}
	for _, object := range after.Objects {
		if old := gone[object.Body.Name]; old == nil {
			r.print(protocol.Spawned(object.Body.Name))
		} else if old.Owner != object.Owner || old.Held != object.Held {
			r.print(protocol.Owner(object.Body.Name, object.Owner, object.Held))
		}
		r.printCarrying(gone[object.Body.Name], object)
		delete(gone, object.Body.Name)
	}
	for _, object := range before.Objects {
		if gone[object.Body.Name] != nil {
			r.print(protocol.Despawned(object.Body.Name))
		}
	}
}

func (r *replay) printCarrying(before *recording.Object, after recording.Object) {
	if before != nil && before.Parent != "" && before.Parent != after.Parent {
		r.print(protocol.Detached(after.Body.Name))
	}
	if after.Parent != "" && (before == nil || before.Parent != after.Parent) {
		r.print(protocol.Attached(after.Body.Name, after.Parent))
	}
}

func (r *replay) summarise(first recording.Frame) {
	kind := "states"
	if r.player.Inputs() {
		kind = fmt.Sprintf("inputs, and all %d hashes were as recorded", r.hashes)
	}
	if r.jump != nil {
		kind += `, but no input accounts for the world at a "restored"`
	}
	fmt.Fprintf(r.out, "Played %.2f s to %.2f s of %s. It ends with %d peers and %d objects.\n",
		first.Time.Seconds(), r.last.Time.Seconds(), kind, len(r.last.Peers), len(r.last.Objects))
}

// FrameState returns a recorded frame as a state of its moving objects.
func FrameState(frame recording.Frame) protocol.State {
	state := protocol.State{Time: frame.Time, Clock: frame.Time, Peers: frame.Peers, Values: protocol.Values{}, Players: map[string]protocol.Values{}}
	for key, value := range frame.Values {
		values := state.Values
		if key.Player != "" {
			if state.Players[key.Player] == nil {
				state.Players[key.Player] = protocol.Values{}
			}
			values = state.Players[key.Player]
		}
		values[key.Key] = value
	}
	for _, o := range frame.Objects {
		if !o.Body.Static() {
			state.Objects = append(state.Objects, protocol.Object{
				Name: o.Body.Name, Owner: o.Owner, Held: o.Held, Asleep: o.Asleep, Word: o.State, Data: string(o.Data),
				Motion: o.Motion, Shown: o.Motion.Pose(), ShownTime: frame.Time,
				Character: o.Body.Character != nil, Grounded: o.Grounded, Parent: o.Parent,
			})
		}
	}
	return state
}
