package binding

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/signaling"
)

// Room is one peer, from the start of its joining to its end. Only Close waits.
type Room struct {
	options Options
	now     func() time.Time

	dialled    chan dialled // nil once it has been read
	stopDial   context.CancelFunc
	mesh       *mesh.Mesh // nil on a simulated network
	link       *netsim.Impaired
	session    *baton.Session // nil while it dials
	busy       int            // calls on the session that are under way
	ticking    int            // busy as OnTick was called, while it runs
	leaving    bool
	ended      bool  // EventClosed was given, or Close was called
	err        error // why it ends, unless the game left
	objects    objects
	unnamed    int // spawns that were given a name
	events     []Event
	downloaded int
	lobby      signaling.Room // as the game last heard of it
	lobbySeen  time.Time

	watchContacts bool
}

type dialled struct {
	mesh *mesh.Mesh
	err  error
}

func newRoom(options Options, now func() time.Time) *Room {
	return &Room{options: options, now: now, objects: objects{byName: map[string][]ID{}}}
}

// Join starts to join the room at a URL, unless the options are wrong. Update
// then gives EventReady, or EventClosed with the cause. The caller must call Close.
func Join(url string, options Options) (*Room, error) {
	_, badURL := signaling.NewClient(url, options.Mesh.Name, options.Mesh.Token)
	if err := cmp.Or(badURL, options.Mesh.Validate(), options.validate()); err != nil {
		return nil, err
	}
	r := newRoom(options, time.Now)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan dialled, 1)
	r.dialled, r.stopDial = done, cancel
	go func() {
		var d dialled
		d.err = Guard(func() (err error) {
			d.mesh, err = mesh.Join(ctx, url, options.Mesh)
			return unreached(err)
		})
		done <- d
	}()
	return r, nil
}

// ListRooms is [signaling.ListRooms], with codes. It waits.
func ListRooms(ctx context.Context, url string, options signaling.ListOptions) ([]signaling.Room, error) {
	rooms, err := signaling.ListRooms(ctx, url, options)
	if !strings.HasPrefix(url, "ws://") && !strings.HasPrefix(url, "wss://") {
		return rooms, err // it never got as far as the network
	}
	return rooms, unreached(err)
}

// finishDial starts the session if the mesh has come.
func (r *Room) finishDial() error {
	select {
	case d := <-r.dialled:
		r.dialled, r.mesh = nil, d.mesh
		r.stopDial()
		if d.err != nil {
			return d.err
		}
		r.link = netsim.Impair(d.mesh, rand.Uint64(), nil)
		return r.start()
	default:
		return nil
	}
}

func (r *Room) start() (err error) {
	r.link.Set(r.options.Link.conditions())
	if onTick := r.options.Session.OnTick; onTick != nil {
		r.options.Session.OnTick = func() {
			if r.leaving {
				return // all that it did would fail
			}
			r.ticking = r.busy
			defer func() { r.ticking = 0 }()
			onTick()
		}
	}
	if r.session, err = baton.NewSession(r.link, r.options.Session); err != nil || r.options.Focus == nil {
		return err
	}
	return r.session.Focus(*r.options.Focus)
}

// Idle returns an error inside the room's own callbacks, where Update and Close are refused.
func (r *Room) Idle() error {
	if r.busy > 0 {
		return Busy.Wrap(errors.New("a room cannot be updated or closed from one of its own callbacks"))
	}
	return nil
}

// Update is the session's, at the present time of the real or the simulated
// network. The events are valid until the next. After EventClosed it returns
// the cause, or [baton.ErrClosed].
func (r *Room) Update() ([]Event, error) {
	if r.ended {
		return nil, cmp.Or(r.err, baton.ErrClosed)
	}
	if err := r.Idle(); err != nil {
		return nil, err
	}
	clear(r.events)
	r.events = r.events[:0]
	if r.err == nil {
		r.err = r.guard(r.update)
	}
	if r.ended = r.ended || r.err != nil; r.ended {
		r.emit(Event{Kind: EventClosed, Event: baton.Event{Err: r.err}})
	}
	return r.events, nil
}

// update returns an error, or sets ended, if the room is over.
func (r *Room) update() error {
	if r.session == nil {
		if r.ended = r.leaving; r.ended {
			return nil
		}
		if err := r.finishDial(); err != nil || r.session == nil {
			return err
		}
	}
	r.objects.recycle()
	now := r.now()
	for _, event := range r.session.Update(now) {
		r.translate(event)
	}
	r.notice(now)
	if r.leaving = r.leaving || r.session.Err() != nil; r.leaving {
		r.session.Leave()
	}
	if r.ended = r.leaving && r.session.Departed(); r.ended {
		return r.session.Err()
	}
	return nil
}

// guard runs a call that may reach the game's callbacks. A panic may have left
// the session half changed, so it ends the room.
func (r *Room) guard(f func() error) error {
	r.busy++
	err := Guard(f)
	r.busy--
	if CodeOf(err) == Internal {
		r.err = cmp.Or(r.err, err)
	}
	return err
}

// Do lends the session to f, which may be in one of the game's callbacks. There
// is none while the room dials, nor after it has ended.
func (r *Room) Do(f func(*baton.Session) error) error {
	switch {
	case r.ended || r.err != nil:
		return cmp.Or(r.err, baton.ErrClosed)
	case r.session == nil:
		return baton.ErrNotReady
	}
	return r.guard(func() error { return f(r.session) })
}

// Act is Do for what changes the session. Of the game's callbacks only OnTick may
// do that, since the others run while the session is half way through a change.
func (r *Room) Act(f func(*baton.Session) error) error {
	if r.busy != r.ticking {
		return Busy.Wrap(errors.New("a room can only be read from this callback"))
	}
	return r.Do(f)
}

// Open reports whether the room takes changes, as it does from EventReady until it starts to leave.
func (r *Room) Open() bool {
	return r.session != nil && r.session.Ready() && !r.leaving && !r.ended && r.err == nil
}

// Now returns the time on this peer's own clock, real or simulated.
func (r *Room) Now() time.Time { return r.now() }

// Session returns the session to read, even after the room has ended. It is nil while the room dials.
func (r *Room) Session() *baton.Session { return r.session }

// WatchContacts starts or stops EventContact.
func (r *Room) WatchContacts(on bool) { r.watchContacts = on }

// SetLink replaces the bad link round this peer.
func (r *Room) SetLink(link Link) error {
	if err := link.validate(); err != nil {
		return err
	}
	if r.options.Link = link; r.link != nil {
		r.link.Set(link.conditions())
	}
	return nil
}

// Info returns the room as the signal server last described it. A simulated one has only its peers.
func (r *Room) Info() signaling.Room {
	switch {
	case r.mesh != nil:
		return r.mesh.Room()
	case r.session != nil:
		return signaling.Room{Peers: len(r.session.Peers())}
	}
	return signaling.Room{}
}

// ChangeRoom is the mesh's. EventRoom follows if anything changes.
func (r *Room) ChangeRoom(change signaling.Change) error {
	return r.Do(func(*baton.Session) error {
		if r.mesh == nil {
			return Unsuitable.Wrap(errors.New("a simulated room has no signal server"))
		}
		return r.mesh.ChangeRoom(change)
	})
}

// Leave starts to hand over what this peer owns. EventClosed follows within a second.
func (r *Room) Leave() {
	r.leaving = true
	_ = r.Act(func(s *baton.Session) error { s.Leave(); return nil }) // if it cannot now, Update will
}

// Close ends the room at once, with a goodbye, and frees its sockets. That takes
// about a round trip, and at most a second or so. Objects can still be read.
func (r *Room) Close() error {
	if err := r.Idle(); err != nil {
		return err
	}
	broken, link := CodeOf(r.err) == Internal, r.link
	r.ended, r.link = true, nil
	return Guard(func() error {
		if pending := r.dialled; pending != nil {
			r.dialled = nil
			r.stopDial()
			if d := <-pending; d.mesh != nil {
				return d.mesh.Close()
			}
		}
		switch {
		case link == nil:
			return nil
		case r.session == nil || broken:
			return link.Close()
		}
		return r.session.Close()
	})
}
