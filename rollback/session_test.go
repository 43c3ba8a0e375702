package rollback

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/netsim"
	"pgregory.net/rapid"
)

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	tb, players := start(t, Config{}, badLink, "a", "b", "c")
	var toB, toC []string
	for i := range 40 {
		text, to := fmt.Sprint(i), ""
		if i == 20 {
			text, to = strings.Repeat("long ", 4000), "b"
		} else {
			toC = append(toC, text)
		}
		toB = append(toB, text)
		if err := players[0].Send(to, []byte(text)); err != nil {
			t.Fatal(err)
		}
		tb.frame()
	}
	tb.run(6 * time.Second)
	for i, want := range [][]string{nil, toB, toC} {
		var got []string
		for _, m := range eventsOf[Message](players[i]) {
			got = append(got, string(m.Data))
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s got %d messages of %d, or in another order", players[i].name, len(got), len(want))
		}
	}
}

func TestLeavingLosesNoLastWords(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for leaver := range 2 {
			tb, players := start(t, Config{Mode: mode}, badLink, "a", "b", "c")
			p, farewell := players[leaver], strings.Repeat("bye ", 2000)
			input := p.give()
			if err := p.Send("", []byte(farewell)); err != nil || p.Departed() {
				t.Fatalf("it has departed before leaving: %v", err)
			}
			p.Leave()
			if err := errors.Join(p.Input(nil), p.Send("", nil)); !errors.Is(err, ErrClosed) {
				t.Errorf("got %v", err)
			}
			tb.until("it has departed", p.config.Timeout*3/4, p.Departed)
			p.dead = true
			if err := p.Close(); err != nil {
				t.Fatal(err)
			}
			tb.settle()
			for _, q := range players {
				messages := eventsOf[Message](q)
				if len(q.applied) != 1 || string(q.applied[0].Data) != input || q != p && (len(messages) != 1 || string(messages[0].Data) != farewell) {
					t.Errorf("%s applied %q and got %d messages", q.name, q.applied, len(messages))
				}
			}
		}
	})
}

func TestLeavingASilentRoomEndsAtTheTimeout(t *testing.T) {
	tb, players := start(t, Config{}, goodLink, "a", "b", "c")
	tb.net.Isolate("a")
	players[0].give()
	players[0].Leave()
	tb.until("it has departed", players[0].config.Timeout+frameTime, players[0].Departed)
}

func TestStatsDescribeEachLink(t *testing.T) {
	tb, players := start(t, Config{}, badLink, "a", "b")
	tb.run(10 * time.Second)
	links := players[0].Stats().Links
	if len(links) != 1 {
		t.Fatalf("got %+v", links)
	}
	l := links[0]
	if l.Peer != "b" || (l.RTT-160*time.Millisecond).Abs() > 25*time.Millisecond || l.Loss < 0.03 || l.Loss > 0.2 ||
		l.BytesSent != tb.net.Traffic("a", "b").Bytes {
		t.Errorf("got %+v", l)
	}
}

func TestCallsThatAreRefused(t *testing.T) {
	tb, players := start(t, Config{}, goodLink, "a", "b")
	a, watcher := players[0], tb.join("watcher", spectate)
	fill := func(call func() error) (err error) {
		for err == nil {
			err = call()
		}
		return err
	}
	for i, c := range []struct{ got, want error }{
		{a.Input(make([]byte, MaxInput+1)), ErrTooLarge},
		{watcher.Input(nil), ErrSpectator},
		{a.Send("nobody", nil), ErrNoPeer},
		{a.Send("b", make([]byte, MaxMessage+1)), ErrTooLarge},
		{fill(func() error { return a.Input(nil) }), ErrBacklog},
		{fill(func() error { return a.Send("b", make([]byte, MaxMessage)) }), ErrBacklog},
		{a.Close(), nil},
		{a.Close(), nil},
		{a.Input(nil), ErrClosed},
		{a.Send("", nil), ErrClosed},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("call %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func TestBadConfigNamesTheField(t *testing.T) {
	for field, config := range map[string]Config{
		"Mode": {Mode: 9}, "TickRate": {TickRate: -1}, "Players": {Players: 33}, "History": {History: 5000},
		"InputDelay": {InputDelay: -1}, "MaxCatchUp": {MaxCatchUp: 1}, "Timeout": {Timeout: 1}, "Budget": {Budget: 256},
	} {
		if _, err := NewSession(netsim.New(1).Join("a"), &tally{}, config); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAPeerSetUpDifferentlyIsReported(t *testing.T) {
	for _, adjust := range []func(*Config, *tally){
		func(c *Config, _ *tally) { c.Mode = Lockstep },
		func(c *Config, _ *tally) { c.TickRate = 30 },
		func(_ *Config, g *tally) { g.version = "2" },
	} {
		tb, players := start(t, Config{}, goodLink, "a")
		odd := tb.join("odd", adjust)
		if rate := tb.rate(players[0], 8*time.Second); rate < 0.99 {
			t.Errorf("the room kept %.2f of its rate", rate)
		}
		if len(eventsOf[Ready](odd)) > 0 || !errors.Is(odd.Err(), ErrMismatch) || players[0].Err() != nil {
			t.Errorf("the newcomer saw %v and ended with %v, and the room with %v", odd.events, odd.Err(), players[0].Err())
		}
		if err := players[0].Send("odd", nil); !errors.Is(err, ErrNoPeer) || len(players[0].Peers()) > 0 {
			t.Errorf("the room counts %v as its peers, and sending gave %v", players[0].Peers(), err)
		}
		for _, p := range []*player{players[0], odd} {
			if faults := eventsOf[Fault](p); len(faults) != 1 || !errors.Is(faults[0].Err, ErrMismatch) {
				t.Errorf("%s reported %v", p.name, faults)
			}
		}
	}
}

func TestAnOddPeerDoesNotStopTheRestFromStarting(t *testing.T) {
	tb := newTable(t, 1, Config{Players: 2}, badLink)
	tb.join("0", func(c *Config, _ *tally) { c.Mode = Lockstep })
	a, b := tb.join("a"), tb.join("b")
	tb.until("the match starts", 10*time.Second, func() bool { return a.Final() > 0 && b.Final() > 0 })
}

func TestDraftsSurviveTheWire(t *testing.T) {
	players := roster{seats: make([]seat, 3), since: 1}
	rapid.Check(t, func(t *rapid.T) {
		var d draft
		for range rapid.IntRange(0, 4).Draw(t, "inputs") {
			d.inputs = append(d.inputs, placedInput{
				rapid.IntRange(0, 2).Draw(t, "seat"), rapid.Uint64().Draw(t, "seq"), rapid.SliceOf(rapid.Byte()).Draw(t, "data"),
			})
		}
		for i := range players.seats {
			if rapid.Bool().Draw(t, "leaves") {
				d.left = append(d.left, i)
			}
		}
		got, err := parseDraft(d.append(nil), players)
		if err != nil || fmt.Sprint(got) != fmt.Sprint(d) {
			t.Fatalf("%v became %v: %v", d, got, err)
		}
	})
}

// FuzzPeer has a player in a running room send any status and any message.
func FuzzPeer(f *testing.F) {
	_, players := start(f, Config{}, goodLink, "a", "b")
	a := players[0]
	st, world := a.status(), a.timeline.finalWorld()
	snap := snapshot{a.ledger.room, a.ledger.at(world.tick), world}
	change := draft{inputs: []placedInput{{1, 0, []byte("x")}}, joined: []seat{{}}, left: []int{0}}
	for i, message := range [][]byte{
		{msgInput, 0, 70, 'x'},
		change.append([]byte{msgFrame}),
		append(st.matched.append([]byte{msgHashes}), make([]byte, 8*batchTicks)...),
		wire.AppendString([]byte{msgAccusation, 5}, "a"),
		snap.append([]byte{msgWelcome}),
		{msgAskRepair, 15},
		snap.append([]byte{msgRepair}),
		{msgText, 'x'},
	} {
		f.Add(uint8(i), st.append(nil), message)
	}
	f.Fuzz(func(t *testing.T, setup uint8, status, message []byte) {
		tb, players := start(t, Config{Mode: modes[setup%3]}, goodLink, "a", "b")
		from, to := players[setup/3%2], players[1-setup/3%2]
		l := from.find(to.self).link
		tb.net.Advance(5 * frameTime)
		to.Update(to.node.Now())
		// Give these the head that gets them past the first checks.
		switch at := to.ledger.at(to.ledger.matched); {
		case bytes.HasPrefix(message, []byte{msgFrame}):
			head := wire.AppendCount(wire.AppendCount([]byte{msgFrame}, to.term.number), at.tick)
			message = append(wire.AppendUint32(head, uint32(at.chain)), message[1:]...)
		case bytes.HasPrefix(message, []byte{msgWelcome}):
			message = append(at.append([]byte{msgWelcome}), message[1:]...)
		case bytes.HasPrefix(message, []byte{msgRepair}):
			to.audit.donor = to.find(from.self)
		}
		if l.Queue(link.Urgent, message) != nil || len(status) > 500 {
			t.Skip()
		}
		for range 5 {
			from.node.Send(to.self, l.Pack(from.node.Now(), status))
			tb.net.Advance(frameTime)
			to.Update(to.node.Now())
		}
		for range 60 {
			tb.net.Advance(4 * frameTime)
			from.Update(from.node.Now())
			to.Update(to.node.Now())
			to.Players()
		}
	})
}
