package headless

import (
	"cmp"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/transport"
)

// stateRoom is a baton.Session as a protocol.Room. Most ops are the session's own.
type stateRoom struct {
	*baton.Session
	observer     protocol.Observer // of the Update that is running
	removeCheats bool
	recorder     *Recorder // or nil
	saves        saves
	progressAt   time.Time
	leaving      atomic.Bool // the recorder reads it for other rooms
}

func openState(network transport.Transport, options Options) (_ protocol.Room, err error) {
	room, config := &stateRoom{removeCheats: options.RemoveCheats, recorder: options.Record}, options.Session
	config.OnTick = room.ticked
	if file := options.Save; file != nil {
		room.saves = saves{file: file, log: cmp.Or(options.Mesh.Logger, slog.New(slog.DiscardHandler))}
		config.Scene = cmp.Or(file.Scene, config.Scene)
	}
	room.Session, err = baton.NewSession(network, config)
	return room, err
}

func (r *stateRoom) ticked() {
	r.observer.Ticked(r.Time())
	if r.recorder == nil {
		return
	}
	if err := r.recorder.write(r); err != nil {
		r.observer.Event(protocol.Error("", err))
	}
}

func (r *stateRoom) StateSession() (*baton.Session, error) { return r.Session, nil }

func (r *stateRoom) Update(now time.Time, observer protocol.Observer) error {
	r.observer = observer
	for _, event := range r.Session.Update(now) {
		switch translated, ok := r.translate(event); {
		case event.Kind == baton.Saved:
			r.takeSaved(event, now)
		case r.saves.resumesNothing(event):
			if err := r.saves.setAside(); err != nil {
				return err
			}
		case ok:
			observer.Event(translated)
		}
		if event.Kind == baton.Convicted && r.removeCheats {
			_ = r.Remove(event.Peer) // refused only if it is this peer, or one that it never met
		}
	}
	r.keep(now)
	if got, total := r.Download(); total > 0 && now.Sub(r.progressAt) >= time.Second {
		r.progressAt = now
		observer.Event(protocol.Progress(got, total))
	}
	return r.Err()
}

func (r *stateRoom) translate(e baton.Event) (protocol.Event, bool) {
	switch e.Kind {
	case baton.Ready:
		return protocol.Ready(r.Name()), true
	case baton.Joined:
		return protocol.Joined(e.Peer), true
	case baton.Left:
		return protocol.Left(e.Peer), true
	case baton.Spawned:
		return protocol.Spawned(e.Object), true
	case baton.Despawned:
		return protocol.Despawned(e.Object), true
	case baton.OwnerChanged:
		return protocol.Owner(e.Object, e.Peer, e.Held), true
	case baton.Revoked:
		return protocol.Revoked(e.Object, e.Peer, fmt.Sprint(e.Err)), true
	case baton.Message:
		return protocol.Message(e.Peer, e.Data), true
	case baton.Violation:
		return protocol.Violation(e.Peer, e.Object, evidenceOf(e.Evidence)), true
	case baton.Convicted:
		return protocol.Convicted(e.Peer, e.Object, evidenceOf(e.Evidence), e.Evidence.Voters), true
	case baton.Removed:
		return protocol.Removed(e.Peer, e.Evidence.Voters), true
	case baton.ValueChanged:
		return protocol.Value(e.Player, e.Key, e.Data, e.Peer), true
	case baton.Attached:
		return protocol.Attached(e.Object, parentOf(r.Object(e.Object))), true
	case baton.Detached:
		return protocol.Detached(e.Object), true
	case baton.JointRemoved:
		return protocol.JointRemoved(e.Object, e.Key), true
	case baton.Taken:
		return protocol.Taken(e.Object, e.Peer, e.Data), true
	case baton.Refused:
		return protocol.Refused(e.Object, e.Err), true
	case baton.Asked:
		return protocol.Asked(e.Peer, e.Question, e.Data), true
	case baton.Answered:
		return protocol.Answered(e.Peer, e.Question, e.Data, e.Err), true
	default:
		if e.Err == nil {
			return protocol.Event{}, false
		}
		return protocol.Error("", e.Err), true
	}
}

func parentOf(o *baton.Object) string {
	if o == nil || o.Parent() == nil {
		return ""
	}
	return o.Parent().Name()
}

func evidenceOf(e *baton.Evidence) protocol.Evidence {
	evidence := protocol.Evidence{Rule: string(e.Rule), Measured: e.Measured, Limit: e.Limit}
	if e.End != 0 {
		evidence.From, evidence.To = protocol.Sighted(e.Start, e.From.Motion), protocol.Sighted(e.End, e.To.Motion)
	}
	return evidence
}

func (r *stateRoom) NextUpdate() time.Time { return r.NextTick() }

func (r *stateRoom) Rules() protocol.Rules {
	return protocol.Rules{TickRate: r.TickRate(), CellSize: r.CellSize()}
}

func (r *stateRoom) Drive(object string, controls protocol.Controls) error {
	return r.Session.Drive(object, baton.Controls(controls))
}

func (r *stateRoom) Push(object string, blow protocol.Blow) error {
	return r.Session.Push(object, baton.Push(blow))
}

func (r *stateRoom) Walk(object string, gait protocol.Gait) error {
	err := r.Session.Walk(object, baton.Walk{Vel: gait.Vel, Turn: gait.Turn, Crouch: gait.Crouch})
	if err != nil || gait.Jump == 0 {
		return err
	}
	return r.Jump(object, gait.Jump)
}

func (r *stateRoom) Set(name string, change protocol.Change) error {
	var state baton.State
	if object := r.Object(name); object != nil { // if not, the session says so
		state = object.State()
	}
	change.Apply(&state.Motion, &state.Word, &state.Data)
	if change.Teleport {
		return r.Teleport(name, state)
	}
	return r.Session.Set(name, state)
}

func (r *stateRoom) State(s *protocol.State, names []string, now time.Time) {
	*s = protocol.State{Time: r.Time(), Clock: r.Clock(now), Peers: r.Peers(), Hosts: r.Hosts(), Objects: s.Objects[:0]}
	s.Values, s.Players = r.Values().All(), map[string]protocol.Values{}
	for _, peer := range s.Peers {
		if values := r.PlayerValues(peer).All(); len(values) > 0 {
			s.Players[peer] = values
		}
	}
	add := func(o *baton.Object) {
		state := o.State()
		shown, shownTime := o.ShownAt(s.Time)
		s.Objects = append(s.Objects, protocol.Object{
			Name: o.Name(), Owner: o.Owner(), Held: o.Held(), Asleep: state.Asleep,
			Word: state.Word, Data: string(state.Data), Motion: state.Motion, Shown: shown, ShownTime: shownTime,
			Stale: !o.InInterest(), Character: o.Body().Character != nil, Grounded: o.Grounded(), Crouched: o.Walk().Crouch,
			Parent: parentOf(o), Seated: o.Seat() >= 0, Seat: o.Seat(),
		})
	}
	for _, name := range names {
		if object := r.Object(name); object != nil {
			add(object)
		}
	}
	if names == nil {
		for object := range r.Objects() {
			if !object.Static() {
				add(object)
			}
		}
	}
}

func (r *stateRoom) Body(name string) (scene.Body, bool) {
	if object := r.Object(name); object != nil {
		return object.PresentBody(), true
	}
	return scene.Body{}, false
}

func (r *stateRoom) Bodies() (bodies []scene.Body) {
	for object := range r.Objects() {
		bodies = append(bodies, object.PresentBody())
	}
	return bodies
}

func (r *stateRoom) Stats() protocol.Stats {
	from := r.Session.Stats()
	stats := protocol.Stats{
		Tick:     from.Tick,
		TickTime: from.TickTime.Seconds(),
		Owned:    from.Owned,
		Hub:      from.Hub,
		Links:    make([]protocol.LinkStats, len(from.Links)),
		Extra:    map[string]float64{"load": from.Load},
	}
	for i, link := range from.Links {
		stats.Links[i] = protocol.LinkStats{
			Peer: link.Peer, Path: string(link.Path), Via: link.Via, Hub: link.Hub,
			RoundTrip: link.RoundTrip.Seconds(), Jitter: link.Jitter.Seconds(), Loss: link.Loss,
			BytesSent: link.BytesSent, BytesReceived: link.BytesReceived, Delay: link.Delay.Seconds(),
			Extra: map[string]float64{
				"late_packets": float64(link.LatePackets), "lost_packets": float64(link.PacketsMissed),
				"extrapolated": link.Extrapolated, "correction": link.Correction, "max_correction": link.MaxCorrection,
			},
		}
	}
	return stats
}
