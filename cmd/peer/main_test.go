package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/signaling/server"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("BATON_TEST_AS_PEER") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func onTheWallClock(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs on the wall clock")
	}
}

// process is a running peer command.
type process struct {
	*exec.Cmd
	t      *testing.T
	ops    io.WriteCloser
	output io.ReadCloser
	lines  *bufio.Scanner
	log    bytes.Buffer
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], args...), t: t}
	p.Env, p.Stderr = append(os.Environ(), "BATON_TEST_AS_PEER=1"), &p.log
	p.ops, _ = p.StdinPipe()
	p.output, _ = p.StdoutPipe()
	p.lines = bufio.NewScanner(p.output)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) do(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.ops, line+"\n"); err != nil {
		p.t.Fatal(err)
	}
}

// await reads up to a line that has the text.
func (p *process) await(text string) {
	p.t.Helper()
	for p.lines.Scan() {
		if strings.Contains(p.lines.Text(), text) {
			return
		}
	}
	p.t.Fatalf("%v ended with %v before printing %s: %s", p.Args[1:], p.Wait(), text, &p.log)
}

func (p *process) succeeds() {
	p.t.Helper()
	if err := p.Wait(); err != nil {
		p.t.Errorf("%v ended with %v: %s", p.Args[1:], err, &p.log)
	}
}

func (p *process) fails(cause string) {
	p.t.Helper()
	err := p.Wait()
	lines := strings.Split(strings.TrimSpace(p.log.String()), "\n")
	if last := lines[len(lines)-1]; err == nil || !strings.HasPrefix(last, "peer: ") || !strings.Contains(last, cause) {
		p.t.Errorf("%v ended with %v and %q, want %q", p.Args[1:], err, &p.log, cause)
	}
}

// room returns the arguments that join a fresh room under a name.
func room(t *testing.T) func(name string, more ...string) []string {
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { signal.Close() })
	return func(name string, more ...string) []string {
		return append([]string{"join", signal.URL("yard"), "--loopback", "--name", name}, more...)
	}
}

func TestPeersPlayLeaveAndReplay(t *testing.T) {
	onTheWallClock(t)
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted there")
	}
	join, record := room(t), filepath.Join(t.TempDir(), "a.rec")
	a := start(t, join("a", "--json", "--scene", "../../scenes/yard.json", "--record", record)...)
	a.do(`{"op":"enter","object":"car"}`)
	a.await(`"owner":"a","held":true`)

	b := start(t, join("b", "--json")...)
	b.do(`{"op":"state","objects":["car"]}`)
	b.do(`{"op":"send","data":"hello"}`)
	b.ops.Close()
	b.await(`{"name":"car","owner":"a","held":true`)
	a.await(`{"event":"message","from":"b","data":"hello"}`)
	start(t, join("b")...).fails(`"b" is taken`)

	a.do(`{"op":"quit"}`)
	b.await(`{"event":"left","peer":"a"}`)
	a.succeeds()
	if err := b.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	b.succeeds()

	replay := start(t, "replay", record)
	replay.await(`joined peer="b"`)
	replay.await("Played")
	replay.succeeds()
}

func TestTheDemoAndItsRecordingServeAView(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted there")
	}
	record := filepath.Join(t.TempDir(), "demo.rec")
	for _, args := range [][]string{{"demo", "--peers", "1", "--record", record}, {"replay", record}} {
		p := start(t, append(args, "--view")...)
		p.await("Open the view at http://127.0.0.1:")
		address, err := url.Parse(strings.Fields(p.lines.Text())[4])
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.Get(address.String())
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Errorf("%s served status %d", args[0], response.StatusCode)
		}
		start(t, "demo", "--view", "--view-port", address.Port()).fails("--view-port: listen")
		if err := p.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		p.succeeds()
	}
}

func TestAPeerLeavesWhenItsOutputCloses(t *testing.T) {
	p := start(t, room(t)("a", "--json")...)
	p.await("ready")
	p.output.Close()
	p.do(`{"op":"state"}`)
	p.fails("events could not be written")
}

func TestPeersFindListAndCloseRooms(t *testing.T) {
	onTheWallClock(t)
	join := room(t)
	ready := func(name string, flags ...string) (*process, string) {
		p := start(t, join(name, append(flags, "--json")...)...)
		p.await(`"event":"ready"`)
		var event struct{ Room string }
		if err := json.Unmarshal(p.lines.Bytes(), &event); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = p.Wait() }) // It is killed with the test.
		return p, event.Room
	}
	_, private := ready("host", "--create", "4")
	if _, got := ready("friend", "--code", strings.ToLower(private)); got != private {
		t.Errorf("the code %s led to %s", private, got)
	}
	a, public := ready("a", "--match", "3", "--listed", "--property", "mode=a=b;c")
	b, got := ready("b", "--match", "3")
	if got != public || got == private {
		t.Errorf("a is in %s and b in %s", public, got)
	}
	list := func(says string, flags ...string) {
		p := start(t, append([]string{"rooms", join("")[1]}, flags...)...)
		p.await(says)
		p.succeeds()
	}
	list(`"` + public + `"  2 of 3  "mode=a=b;c"`)
	list(`{"event":"room","room":"`+public+`","peers":2,"size":3,"listed":true,"closed":false,"properties":{"mode":"a=b;c"}}`, "--json")
	list("No open room", "--property", "mode=race")
	a.do(`{"op":"room","closed":true}`)
	b.await(`"closed":true`)
	list("No open room")
	start(t, join("late", "--code", public)...).fails("closed to newcomers")
}

func TestQuitWaitsForASlowReader(t *testing.T) {
	onTheWallClock(t)
	t.Parallel()
	p := start(t, room(t)("a", "--json", "--scene", "../../scenes/yard.json")...)
	p.do(strings.Repeat(`{"op":"state"}`+"\n", 100) + `{"op":"quit"}`)
	states := 0
	for ; p.lines.Scan(); time.Sleep(30 * time.Millisecond) {
		if json.Valid(p.lines.Bytes()) && strings.HasPrefix(p.lines.Text(), `{"event":"state"`) {
			states++
		}
	}
	if p.succeeds(); states != 100 {
		t.Errorf("%d of 100 states came", states)
	}
}

func TestBadCommandsNameTheCause(t *testing.T) {
	join, missing := room(t), filepath.Join(t.TempDir(), "missing", "file")
	for cause, args := range map[string][]string{
		"--fitness is NaN":      join("a", "--fitness", "NaN"),
		"--link-loss is 2":      join("b", "--link-loss", "2"),
		"--budget is 0":         join("c", "--budget", "0"),
		"--delay needs":         join("d", "--delay", "100ms", "--smoothing", "predict"),
		"--metrics":             join("e", "--metrics", "127.0.0.1"),
		"cannot record":         join("f", "--record", missing),
		"--max-teleport needs":  join("g", "--max-teleport", "5"),
		"need --mode state":     join("g", "--audit", "--mode", "rollback"),
		"--match is 0":          join("h", "--match", "0"),
		"--code is empty":       join("h", "--code", ""),
		"used together":         join("h", "--match", "2", "--create", "2"),
		"is no room's code":     join("h", "--code", "O0O0O0"),
		"has the code CFHJKL":   join("h", "--code", "cfh-jkl"),
		"at most 128 peers":     join("h", "--match", "129"),
		"--spectate needs":      join("g", "--spectate"),
		missing:                 {"demo", "--scene", missing},
		"--view-port needs":     {"demo", "--view-port", "8000"},
		"--view only shows":     {"replay", "main.go", "--view", "--json"},
		"--peers is 0":          {"demo", "--peers", "0"},
		"not a Baton recording": {"replay", "main.go"},
	} {
		start(t, args...).fails(cause)
	}
}
