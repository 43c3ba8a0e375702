package protocol

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/geom"
)

func bubble(t *testing.T, test func(*harness)) {
	synctest.Test(t, func(t *testing.T) { test(start(t)) })
}

var goodLines = [][2]string{
	{"\ufeff" + `{"op":"spawn","body":{"name":"ball","sphere":2}}` + "\r", "spawn ball 2"},
	{`{"op":"spawn","body":{"sphere":1}}`, "spawn me-2 1"},
	{`{"object":"car","op":"enter"}` + "\n\n", "enter car"},
	{`{"op":"drive","object":"car","steer":-0.5}`, "drive car {0 -0.5 0}"},
	{`{"op":"exit","object":"car"}`, "exit car"},
	{`{"op":"grab","object":"car"}`, "grab car"},
	{`{"op":"set","object":"car","pos":[1,2,3],"rot":[0,2,0,0],"data":""}`, "set car {[1 2 3] [0 1 0 0] [9 9 9] [0 0 0]} 9  false"},
	{`{"op":"set","object":"car","vel":[0,0,0],"spin":[0,1,0],"state":0,"teleport":true}`, "set car {[0 0 0] [0 0 0 0] [0 0 0] [0 1 0]} 0 old true"},
	{`{"op":"release","object":"car"}`, "release car"},
	{`{"op":"impulse","object":"car","impulse":[1,2,3]}`, "impulse car [1 2 3]"},
	{`{"op":"remove","peer":"red"}`, "remove red"},
	{`{"op":"focus","pos":[4,5,6]}`, "focus on [4 5 6]"},
	{`{"op":"send","to":"you","data":"h\u00e9"}`, "send you hé"},
	{`{"op":"send","to":null,"data":"all"}`, "send  all"},
	{`{"op":"despawn","object":"car"}`, "despawn car"},
}

func TestOpsWaitForReadyAndArriveInOrder(t *testing.T) {
	bubble(t, func(h *harness) {
		var lines, want []string
		for _, pair := range goodLines {
			lines, want = append(lines, pair[0]), append(want, pair[1])
		}
		h.feed(append(lines, `{"op":"state","objects":["car","car"]}`, `{"op":"stats"}`, `{"op":"bodies"}`)...)
		h.expect("ready")
		if state := h.expect("state"); state.Time < 1 || len(state.Objects) != 1 {
			h.Errorf("the state is %+v", state)
		}
		if stats, bodies := h.expect("stats"), h.expect("bodies"); stats.Links[0].RoundTrip != 0.08 || len(bodies.Bodies) != 2 {
			h.Errorf("got %+v and %+v", stats, bodies)
		}
		if !slices.Equal(h.room.calls, want) {
			h.Errorf("the room got %q, want %q", h.room.calls, want)
		}
	})
}

var badLines = [][3]string{ // the line, its op, and part of its message
	{`drive the car`, "", "not JSON"},
	{`[1,2,3]`, "", `want an object with an "op"`},
	{`{"op":7}`, "", `want an object with an "op"`},
	{"\xff\xfe\x00", "", "not UTF-8"},
	{`{"op":"room","properties":{"version":2}}`, "room", "properties: want an object whose values are text"},
	{`{"op":"entre"}`, "entre", `did you mean "enter"?`},
	{`{"op":"enter"}`, "enter", `"object" is missing`},
	{`{"op":"enter","object":"nothing"}`, "enter", "no object"},
	{`{"op":"state","objects":["nothing"]}`, "state", "no object"},
	{`{"op":"watch","hz":60,"objects":["nothing"]}`, "watch", "no object"},
	{`{"op":"watch","hz":-1}`, "watch", "hz: -1 is out of range"},
	{`{"op":"drive","object":"car","throtle":1}`, "drive", `did you mean "throttle"?`},
	{`{"op":"drive","object":"car","brake":-1}`, "drive", "use 0 to 1"},
	{`{"op":"impulse","object":"car","impulse":[1,2]}`, "impulse", "want 3 numbers"},
	{`{"op":"impulse","object":"car","impulse":[1e300,0,0]}`, "impulse", "impulse[0]: 1e+300 is out of range"},
	{`{"op":"impulse","object":"car","impulse":[NaN,0,0]}`, "", "NaN"},
	{`{"op":"set","object":"car","rot":[0,0,0,0]}`, "set", "not a rotation"},
	{`{"op":"spawn","body":{"sphere":-1}}`, "spawn", "body.sphere: -1 is out of range"},
	{`{"op":"quit","now":true}`, "quit", `unknown field "now"`},
	{strings.Repeat("[", 100_000), "", "nested too deeply"},
	{`{"op":"send","data":"` + strings.Repeat("x", 3*maxLine) + `"}`, "", "longer than 1 MiB"},
}

func TestABadLineGetsOneErrorAndChangesNothing(t *testing.T) {
	bubble(t, func(h *harness) {
		h.expect("ready")
		for _, bad := range badLines {
			h.feed(bad[0], `{"op":"state"}`)
			if got := h.expect("error"); got.Op != bad[1] || !strings.Contains(got.Message, bad[2]) {
				h.Errorf("%.60q gives %+v, want %q", bad[0], got, bad[2])
			}
			h.expect("state")
		}
		if len(h.room.calls) > 0 {
			h.Errorf("the room got %q", h.room.calls)
		}
	})
}

func TestWatchKeepsItsRate(t *testing.T) {
	for hz, want := range map[string]int{"1000": 600, "60": 600, "50": 500, "20": 200, "7": 70, "0.5": 5} {
		bubble(t, func(h *harness) {
			h.expect("ready")
			h.feed(`{"op":"watch","hz":` + hz + `}`)
			first, count := h.expect("state"), 0
			for last := first; last.Time < first.Time+9.999; count++ {
				state := h.expect("state")
				if state.Time <= last.Time || state.Clock-state.Time > 0.001 {
					h.Fatalf("%+v follows %+v", state, last)
				}
				last = state
			}
			if count != want {
				h.Errorf("%s Hz gives %d states in 10 s", hz, count)
			}
			h.feed(`{"op":"watch","hz":0}`)
			time.Sleep(5 * time.Second)
			h.feed(`{"op":"stats"}`)
			h.expect("stats")
		})
	}
}

func TestAStalledReaderCostsBoundedMemoryAndIsTold(t *testing.T) {
	bubble(t, func(h *harness) {
		h.feed(`{"op":"watch","hz":60}`)
		flood := func(n int) { _ = h.server.With(func(Room) error { h.room.flood = n; return nil }) }
		time.Sleep(2 * time.Minute)
		if backlog := h.client.out.backlog(); backlog > skipWatchAt+1000 {
			h.Errorf("states have piled up to %d bytes", backlog)
		}
		flood(2)
		time.Sleep(4 * time.Second)
		flood(0)
		state, _ := h.server.State()
		if backlog := h.client.out.backlog(); backlog > dropEventsAt+200_000 || state.Clock-state.Time > 2*tick {
			h.Errorf("the backlog is %d bytes, and the room is at %v of %v", backlog, state.Time, state.Clock)
		}
		go h.client.Do([]byte(`{"op":"stats"}`))
		h.expect("ready")
		h.expect("state") // it was in the midst of being written
		if late := h.expect("state"); late.Clock < 124 {
			h.Errorf("a state that was written late has the clock %v", late.Clock)
		}
		event, messages := h.next(), 0
		for ; event.Event != "error"; event = h.next() {
			if event.Event == "message" {
				messages++
			}
		}
		if !strings.HasPrefix(event.Message, strconv.Itoa(h.room.flooded-messages)+" events were dropped") {
			h.Errorf("after %d of %d messages: %s", messages, h.room.flooded, event.Message)
		}
		h.expect("stats")
	})
}

func TestTheRoomOpIsAnsweredOnceTheRoomIsAsAsked(t *testing.T) {
	bubble(t, func(h *harness) {
		if ready := h.expect("ready"); ready.Room != "yard" {
			h.Errorf("got %+v", ready)
		}
		for _, step := range []struct {
			line   string
			closed bool
		}{{`{"op":"room"}`, false}, {`{"op":"room","closed":true}`, true}, {`{"op":"room","closed":true}`, true}, {`{"op":"room","closed":false}`, false}} {
			h.feed(step.line)
			if room := h.expect("room"); room.Room != "yard" || room.Closed != step.closed {
				h.Errorf("%s was answered with %+v", step.line, room)
			}
			time.Sleep(time.Second)
		}
	})
}

// quitWithABacklog asks for 100 answers and quits. The channel gives what closing returns.
func (h *harness) quitWithABacklog() <-chan error {
	h.expect("ready")
	h.feed(slices.Repeat([]string{`{"op":"stats"}`}, 100)...)
	h.client.send(Message("you", []byte(strings.Repeat("x", 1<<20))))
	h.feed(`{"op":"quit"}`)
	closed := make(chan error, 1)
	go func() { closed <- errors.Join(<-h.ended, h.client.Close()) }()
	return closed
}

func TestASlowReaderGetsEveryLineAfterQuit(t *testing.T) {
	bubble(t, func(h *harness) {
		closed := h.quitWithABacklog()
		for range 100 {
			time.Sleep(stallTimeout / 2)
			h.expect("stats")
		}
		for range 1 << 20 / writeSize { // One line alone takes minutes.
			time.Sleep(stallTimeout / 2)
			if _, err := h.events.Discard(writeSize); err != nil {
				h.Fatal(err)
			}
		}
		if rest, err := h.events.ReadString('\n'); !strings.HasSuffix(rest, `x"}`+"\n") {
			h.Errorf("the last line ends with %q, %v", rest, err)
		}
		if err := <-closed; err != nil {
			h.Error(err)
		}
	})
}

func TestLinesThatNobodyReadsAreCountedAsLost(t *testing.T) {
	bubble(t, func(h *harness) {
		closed := h.quitWithABacklog()
		for range 26 {
			h.expect("stats")
		}
		if err := <-closed; err == nil || !strings.Contains(err.Error(), "the last 75 were lost") {
			h.Errorf("closing gave %v", err)
		}
	})
}

func TestInputThatCannotBeReadIsAnError(t *testing.T) {
	bubble(t, func(h *harness) {
		h.expect("ready")
		h.client.ReadOps(iotest.ErrReader(io.ErrClosedPipe))
		if got := h.expect("error").Message; !strings.Contains(got, "no more ops") {
			h.Error(got)
		}
	})
}

func TestQuitLeavesCleanlyEvenBeforeReady(t *testing.T) {
	bubble(t, func(h *harness) {
		h.feed(`{"op":"quit"}`, `{"op":"grab","object":"car"}`)
		if err := <-h.ended; err != nil || !h.room.isClosed || !h.room.Departed() || len(h.room.calls) > 0 {
			h.Errorf("ended with %v: %+v", err, h.room)
		}
	})
}

func TestALateClientIsToldReadyAndABrokenOneEnds(t *testing.T) {
	bubble(t, func(h *harness) {
		h.expect("ready")
		var text strings.Builder
		late := h.server.AttachPlain(&text)
		h.output.Close()
		_ = h.server.With(func(Room) error {
			for _, event := range []Event{Ready("me"), Owner("car", "me", true), Message("you", []byte("\x1b[2J"))} {
				observer{h.server}.Event(event)
			}
			return nil
		})
		<-h.client.Done()
		const want = "ready name=\"me\" room=\"yard\"\nmessage from=\"you\" data=\"\\x1b[2J\"\n"
		if late.Close() != nil || text.String() != want || h.client.Close() == nil {
			h.Errorf("the late client got %q", text.String())
		}
	})
}

func TestLinesAreSpelledAsPromised(t *testing.T) {
	pose := geom.Pose{Pos: geom.Vec3{1, 0.6, -0.0000004}, Rot: geom.Identity()}
	state := State{
		Time: 12350 * time.Millisecond, Clock: 12353 * time.Millisecond, Peers: []string{"a", "b"}, Hosts: []string{"a"},
		Objects: []Object{{
			Name: "car", Owner: "a", Held: true, Word: 3, Data: "\"\n\xff", Shown: pose, ShownTime: 12210 * time.Millisecond,
			Motion: geom.Motion{Pos: geom.Vec3{1, 0.6, 2}, Rot: pose.Rot, Vel: geom.Vec3{0, -0.012345, 9}},
		}},
	}
	got := string(slices.Concat(state.JSON(), Owner("car", "a", true).JSON(), Confirmed(60, 255).JSON()))
	const want = `{"event":"state","clock":12.353,"time":12.35,"peers":["a","b"],"hosts":["a"],"objects":[` +
		`{"name":"car","owner":"a","held":true,"asleep":false,"state":3,"data":"\"\u000a` + "\ufffd" + `",` +
		`"pos":[1,0.6,2],"rot":[0,0,0,1],"vel":[0,-0.012345,9],"spin":[0,0,0],` +
		`"shown":{"time":12.21,"pos":[1,0.6,0],"rot":[0,0,0,1]}}]}
{"event":"owner","object":"car","owner":"a","held":true}
{"event":"confirmed","tick":60,"hash":"00000000000000ff"}
`
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestNumbersKeepSixDecimals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64Range(-2e6, 2e6).Draw(t, "n")
		var got float64
		if text := appendNumber(nil, want); json.Unmarshal(text, &got) != nil || math.Abs(got-want) > 5.01e-7 {
			t.Fatalf("%v is written as %s", want, text)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, good := range goodLines {
		f.Add([]byte(good[0]))
	}
	for _, bad := range badLines {
		f.Add([]byte(bad[0][:min(len(bad[0]), 200)]))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		op, act, err := parse(line)
		if err == nil && (act == nil || parsers[op] == nil) || err != nil && !json.Valid(Error(op, err).JSON()) {
			t.Fatalf("parsed as %q, %v", op, err)
		}
	})
}

func BenchmarkState(b *testing.B) {
	motion := geom.Motion{Pos: geom.Vec3{math.Pi, math.E, 100.1}, Rot: geom.Rotation(geom.Vec3{1, 2, 3})}
	state := State{Objects: slices.Repeat([]Object{{Name: "crate", Owner: "red", Motion: motion, Shown: motion.Pose()}}, 1000)}
	var line []byte
	for b.Loop() {
		line = state.appendRest(line[:0])
	}
}
