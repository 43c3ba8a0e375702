package rollback

import (
	"errors"
	"slices"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/transport"
)

// seat is one player's place in the room.
type seat struct {
	peer transport.Peer
	// next numbers the player's first input that is not in the log.
	next uint64
}

// roster lists the players at one point of the log, longest seated first. It is
// never changed in place.
type roster struct {
	seats []seat
	// since is the tick from which these have been the players. It is zero only
	// before tick 0.
	since int
}

func (r roster) started() bool { return r.since > 0 }

func (r roster) index(peer transport.Peer) int {
	return slices.IndexFunc(r.seats, func(s seat) bool { return s.peer == peer })
}

func (r roster) has(peer transport.Peer) bool { return r.index(peer) >= 0 }

func (r roster) hasName(name string) bool {
	return slices.ContainsFunc(r.seats, func(s seat) bool { return s.peer.Name == name })
}

func (r roster) names() []string {
	names := make([]string, len(r.seats))
	for i, s := range r.seats {
		names[i] = s.peer.Name
	}
	return names
}

// draft is a frame as the sealer writes it. Its numbers index the roster before it.
type draft struct {
	inputs []placedInput
	joined []seat
	left   []int // ascending
}

type placedInput struct {
	seat int
	seq  uint64
	data []byte
}

// apply returns the frame that a game sees, and the roster after it.
func (d draft) apply(r roster, tick int, seed uint64) (Frame, roster) {
	f := Frame{Tick: tick, Seed: seed}
	if len(d.inputs)+len(d.joined)+len(d.left) == 0 {
		return f, r
	}
	r.seats = slices.Clone(r.seats)
	for _, in := range d.inputs {
		r.seats[in.seat].next = in.seq + 1
		f.Inputs = append(f.Inputs, Input{r.seats[in.seat].peer.Name, in.data})
	}
	for removed, i := range d.left {
		f.Left = append(f.Left, r.seats[i-removed].peer.Name)
		r.seats = slices.Delete(r.seats, i-removed, i-removed+1)
		r.since = tick + 1
	}
	for _, s := range d.joined {
		f.Joined = append(f.Joined, s.peer.Name)
		r.seats = append(r.seats, s)
		r.since = tick + 1
	}
	return f, r
}

// append leaves out the parts that are empty from the end, so most frames take
// no bytes at all.
func (d draft) append(b []byte) []byte {
	changes := len(d.joined)+len(d.left) > 0
	if len(d.inputs) > 0 || changes {
		b = wire.AppendCount(b, len(d.inputs))
		for _, in := range d.inputs {
			b = wire.AppendBytes(wire.AppendUvarint(wire.AppendCount(b, in.seat), in.seq), in.data)
		}
	}
	if changes {
		b = wire.AppendCount(appendSeats(b, d.joined), len(d.left))
		for _, i := range d.left {
			b = wire.AppendCount(b, i)
		}
	}
	return b
}

var errRoster = errors.New("frame does not fit the room's players")

// parseDraft reads a draft and checks that it can be applied to before. The
// result aliases encoded.
func parseDraft(encoded []byte, before roster) (draft, error) {
	var d draft
	r := wire.NewReader(encoded)
	if r.Len() > 0 {
		for range r.Count(maxFrameInputs) {
			in := placedInput{r.Count(MaxPlayers), r.Uvarint(), r.Bytes(MaxInput)}
			if in.seat >= len(before.seats) {
				r.Fail(errRoster)
			}
			d.inputs = append(d.inputs, in)
		}
	}
	if r.Len() > 0 {
		d.joined = readSeats(r, before)
		for range r.Count(MaxPlayers) {
			i := r.Count(MaxPlayers)
			if i >= len(before.seats) || len(d.left) > 0 && i <= d.left[len(d.left)-1] {
				r.Fail(errRoster)
			}
			d.left = append(d.left, i)
		}
	}
	return d, r.Err()
}

func appendSeats(b []byte, seats []seat) []byte {
	b = wire.AppendCount(b, len(seats))
	for _, s := range seats {
		b = wire.AppendUvarint(wire.AppendUint64(wire.AppendString(b, s.peer.Name), s.peer.Instance), s.next)
	}
	return b
}

// readSeats reads seats that can be added to a roster.
func readSeats(r *wire.Reader, to roster) []seat {
	var added roster
	for range r.Count(MaxPlayers - len(to.seats)) {
		s := seat{transport.Peer{Name: r.String(maxName), Instance: r.Uint64()}, r.Uvarint()}
		if to.hasName(s.peer.Name) || added.hasName(s.peer.Name) {
			r.Fail(errRoster)
		}
		added.seats = append(added.seats, s)
	}
	return added.seats
}
