package netsim_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

func TestALinkLastsWhileEitherEndWantsIt(t *testing.T) {
	network := netsim.New(1)
	a, b := network.Join("a"), network.Join("b")
	nobody, onlyA, onlyB := []transport.Peer{}, []transport.Peer{a.Self()}, []transport.Peer{b.Self()}
	for i, step := range []struct {
		a, b   []transport.Peer
		linked bool
	}{{nobody, nil, true}, {nobody, nobody, false}, {nobody, onlyA, true}, {onlyB, nobody, true}, {nobody, nobody, false}, {nil, nobody, true}} {
		a.Directory().Want(step.a)
		b.Directory().Want(step.b)
		network.Advance(time.Second)
		there, back := a.Route(b.Self()).Path == transport.Direct, b.Route(a.Self()).Path == transport.Direct
		if there != step.linked || back != step.linked {
			t.Errorf("step %d: linked is %v and %v, want %v", i, there, back, step.linked)
		}
		if members := a.Directory().AppendMembers(nil); !slices.Equal(members, onlyB) {
			t.Errorf("step %d: a lists %v", i, members)
		}
	}
	b.Crash()
	network.Advance(6 * time.Second)
	if members := a.Directory().AppendMembers(nil); len(members) != 0 {
		t.Errorf("a lists %v long after the crash", members)
	}
}

func TestOnlyTheTwoEndsCanSeal(t *testing.T) {
	network := netsim.New(1)
	a, b, c := network.Join("a"), network.Join("b"), network.Join("c")
	sealed := a.Directory().Seal(nil, b.Self(), []byte("hello"))
	if got := b.Directory().Open(a.Self(), sealed); string(got) != "hello" {
		t.Fatalf("opened %q", got)
	}
	for what, got := range map[string][]byte{
		"another author":   b.Directory().Open(c.Self(), sealed),
		"another receiver": c.Directory().Open(a.Self(), sealed),
		"a reflection":     a.Directory().Open(b.Self(), sealed),
		"other words":      b.Directory().Open(a.Self(), bytes.Replace(sealed, []byte("hello"), []byte("jello"), 1)),
		"a stub":           b.Directory().Open(a.Self(), sealed[:3]),
	} {
		if got != nil {
			t.Errorf("opened %q with %s", got, what)
		}
	}
}
