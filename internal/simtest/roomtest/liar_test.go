package roomtest_test

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/lifecycle"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/transport"
)

// Liar makes a session say what an honest one would not, as a cheat that has
// changed its program could. Its methods tell one peer, or all if to is empty.
type Liar struct {
	S      *baton.Session
	net    transport.Transport
	clock  *clock.Clock
	world  *world.World
	roster *presence.Roster
	owners *ownership.Ownership
}

func newLiar(s *baton.Session) Liar {
	return Liar{
		S: s, net: field[transport.Transport](s, "net"), clock: field[*clock.Clock](s, "clock"), world: field[*world.World](s, "world"),
		roster: field[*presence.Roster](s, "roster"), owners: field[*ownership.Ownership](s, "owners"),
	}
}

// field reads an unexported field, so that the product needs no door for tests.
func field[T any](of any, name string) T {
	return exposed(reflect.ValueOf(of).Elem().FieldByName(name)).Interface().(T)
}

func exposed(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
}

// ID returns a peer's identity.
func (l Liar) ID(name string) authority.PeerID {
	for _, p := range l.roster.Members() {
		if p.Name == name {
			return p.ID
		}
	}
	return l.roster.Self
}

// Of returns an object's identity and the claim on it.
func (l Liar) Of(object string) (authority.ObjectID, authority.Claim) {
	o := l.world.ByName(object)
	return o.ID, o.Claim
}

// Welcome returns the true description of the room.
func (l Liar) Welcome() packet.Welcome {
	return packet.Welcome{Room: l.roster.Room, Rules: l.world.Rules, Setting: l.world.Setting}
}

// SetRules changes the rules that it plays by, and tells newcomers.
func (l Liar) SetRules(rules baton.Rules) { l.world.Rules.Conduct = packet.Conduct(rules) }

// Setting returns the gravity and the like that it tells newcomers.
func (l Liar) Setting() *packet.Setting { return &l.world.Setting }

// Describe changes the body that it tells newcomers an object has.
func (l Liar) Describe(object, body string) { l.world.ByName(object).Description = body }

// SetPositionStep changes the precision that it tells newcomers the room has.
func (l Liar) SetPositionStep(step float64) { l.world.Rules.Format.PositionStep = step }

// Forget drops an object without telling anybody, so that newcomers do not get it.
func (l Liar) Forget(object string) {
	field[*lifecycle.Lifecycle](l.S, "lifecycle").Drop(l.world.ByName(object))
}

// Stamp returns a state as of the present tick.
func (l Liar) Stamp(motion baton.Motion) packet.Stamped {
	motion.Rot = motion.Rot.Normalize()
	quantised, _ := l.world.Rules.Format.Quantise(motion)
	return packet.Stamped{State: compress.State{Motion: quantised, Awake: true}, Tick: l.clock.Tick()}
}

func (l Liar) each(to string, do func(p *presence.Peer)) {
	for _, p := range l.roster.Members() {
		if to == "" || p.Name == to {
			do(p)
		}
	}
}

// Tell sends a message.
func (l Liar) Tell(to string, message packet.Message) { l.TellBytes(to, packet.Encode(message)) }

// TellBytes sends anything as a message.
func (l Liar) TellBytes(to string, message []byte) {
	l.each(to, func(p *presence.Peer) { _ = p.Link.Queue(link.Urgent, message) })
}

// Packet sends a packet with a true header, unless edit changes it, and then
// the bytes that edit returns.
func (l Liar) Packet(to string, edit func(out *packet.Packet) (snapshot []byte)) {
	l.each(to, func(p *presence.Peer) {
		out := packet.Packet{Digest: l.owners.Digest()}
		l.roster.FillHeader(p, &out)
		snapshot := edit(&out)
		payload, _ := out.Append(nil, packet.Ends{Sender: l.roster.Self, Receiver: p.ID}, 500)
		l.net.Send(p.Peer, p.Link.Pack(l.clock.Wall(), append(payload, snapshot[:min(len(snapshot), 500)]...)))
	})
}

// Claim sends a claim, and a state for its owner to start from.
func (l Liar) Claim(to, object string, claim authority.Claim, motion baton.Motion) {
	l.Packet(to, func(out *packet.Packet) []byte {
		out.Claims = []packet.Claim{{Object: l.world.ByName(object).ID, Claim: claim, State: l.Stamp(motion)}}
		return nil
	})
}

// Snapshot sends a state of an object under a claim.
func (l Liar) Snapshot(to, object string, claim authority.Claim, state packet.Stamped) {
	o := l.world.ByName(object)
	state.Tag = claim.Tag(o.ID)
	senders := exposed(reflect.ValueOf(field[*stream.Streams](l.S, "streams")).Elem().FieldByName("links"))
	l.each(to, func(p *presence.Peer) {
		l.Packet(p.Name, func(*packet.Packet) []byte {
			if !p.Streaming {
				return nil
			}
			sender := senders.MethodByName("Of").Call([]reflect.Value{reflect.ValueOf(p)})[0].Interface()
			entries := []compress.Entry{{Slot: uint16(o.Slot), State: &state.State}}
			snapshot, _, _ := field[*compress.Encoder](sender, "encoder").Encode(nil, p.Link.NextSeq(), l.clock.Tick(), 400, entries)
			return snapshot
		})
	})
}

// Seize takes hold of an object, whatever stands in the way.
func (l Liar) Seize(object string) {
	o := l.world.ByName(object)
	l.owners.Propose(o, o.Claim.Seize(l.roster.Self, authority.Held))
}

// queues are the lists and maps that other peers can make a session fill. Tombstones
// and free slots are left out, since they have limits of their own.
var queues = []string{
	"byTag", "jointsTo", "list", "events", "vouched", "doubted", "standing", "reclaims", "followed",
	"early", "pending", "claims", "despawns", "inFlight", "asked", "hands",
}

// footprint counts the entries in all the queues of a session's parts.
func footprint(s *baton.Session) (entries int) {
	seen := map[unsafe.Pointer]bool{}
	var walk func(v reflect.Value, name string)
	walk = func(v reflect.Value, name string) {
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() && !seen[v.UnsafePointer()] {
				seen[v.UnsafePointer()] = true
				walk(v.Elem(), name)
			}
		case reflect.Interface:
			walk(v.Elem(), name)
		case reflect.Struct:
			path := v.Type().PkgPath()
			if strings.Contains(path, "internal/room/") && !strings.HasSuffix(path, "/audit") || v.Type() == reflect.TypeFor[baton.Session]() {
				for field, value := range v.Fields() {
					walk(value, field.Name)
				}
			}
		case reflect.Slice, reflect.Map:
			if slices.Contains(queues, name) || v.Type() == reflect.TypeFor[[]*world.Object]() && name == "records" {
				entries += v.Len()
			}
			for _, element := range v.Seq2() {
				walk(element, "")
			}
		}
	}
	walk(reflect.ValueOf(s), "")
	return entries
}
