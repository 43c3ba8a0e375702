//go:build !js

package mesh

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/mesh/internal/fakenet"
	"github.com/baton/baton/transport"
)

// detachedMesh returns a mesh with no server and no ticks, for a test to drive.
func detachedMesh(t testing.TB, instance uint64) (*Mesh, time.Time) {
	m, err := newMesh(transport.Peer{Name: "self", Instance: instance}, Options{network: fakenet.New(1, good).NewHost()})
	if err != nil {
		t.Fatal(err)
	}
	m.stop = func() {}
	t.Cleanup(func() { m.Close() })
	return m, time.Now()
}

// triangle is a mesh whose members are a relay and a far peer, whose keys we hold.
type triangle struct {
	*Mesh
	now        time.Time
	relay, far *peer
	keyrings   map[*peer]*keyring
}

func newTriangle(t testing.TB) *triangle {
	m, now := detachedMesh(t, 10)
	m.mu.Lock()
	defer m.mu.Unlock()
	r := &triangle{Mesh: m, now: now, keyrings: map[*peer]*keyring{}}
	r.relay = m.introduce(transport.Peer{Name: "relay", Instance: 20}, now)
	r.far = m.introduce(transport.Peer{Name: "far", Instance: 5}, now)
	for _, p := range []*peer{r.relay, r.far} {
		keys, err := newKeyring(p.Instance, now)
		if err != nil {
			t.Fatal(err)
		}
		r.keyrings[p] = &keys
		m.receiveSignal(p, signal{Key: keys.public()}.encode(), throughServer, now)
		m.receive(p, []byte{byte(hearsYou)}, now)
		m.events.pop(now)
	}
	return r
}

// relayed returns a message from the relay, with a frame that it says is from the far peer.
func (r *triangle) relayed(sealer *peer, f frame) []byte {
	keys := r.keyrings[sealer]
	key, _ := keys.agree(r.keys.public())
	envelope := binary.BigEndian.AppendUint64(nil, r.far.Instance)
	envelope = keys.seal(envelope, f.appendTo([]byte{byte(hearsYou)}), forMesh, r.self.Instance, key, r.now)
	return frame{relayedFrame, envelope}.appendTo([]byte{byte(hearsYou)})
}

// eventsOf gives the mesh a message from the relay, and returns what comes of it.
func (r *triangle) eventsOf(message []byte) (events []transport.Event) {
	r.locked(func(time.Time) { r.receive(r.relay, bytes.Clone(message), r.now) })
	for event, ok := r.Poll(); ok; event, ok = r.Poll() {
		events = append(events, event)
	}
	return events
}

func TestRelayCannotSpeakAsAnotherPeer(t *testing.T) {
	r := newTriangle(t)
	hello := frame{datagramFrame, []byte("hello")}
	honest := r.relayed(r.far, hello)
	if bytes.Contains(honest, hello.body) {
		t.Error("the relay can read the datagram")
	}
	for _, f := range []frame{hello, {kind: goodbyeFrame}} {
		if events := r.eventsOf(r.relayed(r.relay, f)); len(events) != 0 {
			t.Errorf("a forgery gave %+v", events)
		}
	}
	for i := 1; i < len(honest); i++ {
		altered := bytes.Clone(honest)
		altered[i] ^= 0x40
		if events := r.eventsOf(altered); len(events) != 0 {
			t.Errorf("a change to byte %d gave %+v", i, events)
		}
	}
	if events := r.eventsOf(honest); len(events) != 1 || events[0].Peer != r.far.Peer || string(events[0].Data) != "hello" {
		t.Errorf("the honest message gave %+v", events)
	}
}

func TestReplayKeepsNobodyAlive(t *testing.T) {
	r := newTriangle(t)
	old, sent := r.relayed(r.far, frame{datagramFrame, []byte("old")}), r.now
	r.eventsOf(old)
	r.now = r.now.Add(2 * maxReplayAge)
	if r.eventsOf(old); !r.far.confirmed.Equal(sent) {
		t.Error("a replay counted as a sign of life")
	}
	r.eventsOf(r.relayed(r.far, frame{}))
	if events := r.eventsOf(old); len(events) != 0 {
		t.Errorf("a stale replay gave %+v", events)
	}
}

func TestRumourOfDeathDoesNotEvictAPeerThatIsHeard(t *testing.T) {
	r := newTriangle(t)
	carrier{r.Mesh}.Listed(r.relay.Instance, false)
	for range 10 {
		r.now = r.now.Add(time.Second)
		r.eventsOf([]byte{byte(hearsYou)})
		r.locked(func(time.Time) { r.judge(r.relay, r.now) })
		if !r.relay.member {
			t.Fatal("it was evicted")
		}
	}
}

func TestWireFormat(t *testing.T) {
	r := newTriangle(t)
	r.relay.addRider(frame{gossipFrame, []byte{0xaa}}, r.now)
	r.relay.link = &link{}
	message := r.compose(nil, 100, r.relay, &r.relay.direct, 0, frame{datagramFrame, []byte("hi")}, r.now)
	r.relay.link = nil
	if got, want := hex.EncodeToString(message), "07"+"0201aa"+"01026869"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if transport.MaxDatagram+messageOverhead > maxRelayed {
		t.Error("the longest datagram does not fit through a relay")
	}
}

func FuzzReceive(f *testing.F) {
	r := newTriangle(f)
	f.Add(r.relayed(r.far, frame{datagramFrame, []byte("hello")}))
	f.Add(frame{forwardFrame, binary.BigEndian.AppendUint64(nil, r.far.Instance)}.appendTo([]byte{7}))
	f.Add(frame{gossipFrame, []byte("\x03\x83\xa4From\xa1x\xabIncarnation\x01\xa4Node\xa1y")}.appendTo([]byte{1}))
	f.Add(frame{signalFrame, signal{Attempt: 1, SDP: "v=0", Candidates: []string{"candidate:"}}.encode()}.appendTo([]byte{1}))
	f.Fuzz(func(t *testing.T, message []byte) {
		synctest.Test(t, func(t *testing.T) { // Close would wait in real time.
			r := newTriangle(t)
			events := r.eventsOf(message)
			if slices.ContainsFunc(events, func(e transport.Event) bool { return e.Peer != r.relay.Peer }) {
				t.Errorf("the relay spoke for another: %+v", events)
			}
			// What the far peer seals itself is parsed too, and must not panic either.
			r.locked(func(time.Time) { r.dispatch(r.far, message, r.now) })
		})
	})
}
