// Package exampletest runs the examples as their users do: as programs, in a real room.
package exampletest

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/baton/baton/signaling/server"
)

const (
	asExample = "BATON_RUN_EXAMPLE"
	patience  = 2 * time.Minute
)

// Main is a TestMain that turns into the example when Run starts the test binary.
func Main(m *testing.M, main func()) {
	if os.Getenv(asExample) == "" {
		m.Run()
	} else {
		main()
	}
}

// Room starts a signal server on loopback, and returns the URL of a room.
func Room(t *testing.T) string {
	t.Helper()
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = signal.Close() })
	return signal.URL("example")
}

// Program is a running example. It is killed at the end of the test.
type Program struct {
	t       *testing.T
	command *exec.Cmd
	output  *os.File
	lines   *bufio.Scanner
}

// Run starts the example under test.
func Run(t *testing.T, args ...string) *Program {
	t.Helper()
	return Start(t, os.Args[0], args...)
}

// Start starts any program.
func Start(t *testing.T, name string, args ...string) *Program {
	t.Helper()
	// A file, not a pipe: an example that nobody is reading must not block.
	sink, err := os.CreateTemp(t.TempDir(), "output")
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Close()
	p := &Program{t: t, command: exec.Command(name, args...)}
	if p.output, err = os.Open(sink.Name()); err != nil {
		t.Fatal(err)
	}
	p.command.Env, p.command.Stdout, p.command.Stderr = append(os.Environ(), asExample+"=1"), sink, sink
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	p.lines = bufio.NewScanner(tail{p.output, time.Now().Add(patience)})
	t.Cleanup(func() {
		p.Kill()
		_ = p.output.Close()
	})
	return p
}

// Expect reads on until a line matches, and returns the line and its submatches.
func (p *Program) Expect(pattern string) []string {
	p.t.Helper()
	want, last := regexp.MustCompile(pattern), ""
	for p.lines.Scan() {
		if last = p.lines.Text(); want.MatchString(last) {
			return want.FindStringSubmatch(last)
		}
	}
	p.t.Fatalf("%q never printed %s; its last line was %q", p.command.Args[1:], pattern, last)
	return nil
}

// Kill ends the program without warning.
func (p *Program) Kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

// tail reads a file that is still growing.
type tail struct {
	file     *os.File
	deadline time.Time
}

func (t tail) Read(buffer []byte) (int, error) {
	for range time.Tick(10 * time.Millisecond) {
		if time.Now().After(t.deadline) {
			break
		}
		if n, _ := t.file.Read(buffer); n > 0 {
			return n, nil
		}
	}
	return 0, os.ErrDeadlineExceeded
}
