package signalbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/baton/baton/internal/signal/daemon"
	"github.com/baton/baton/signaling/server"
)

// The server runs in a process of its own, so that its memory can be told from
// the peers'. It prints its address, serves until its input ends, and prints
// its peak memory.

// Serve is that process's work, for a test with so many peers.
func Serve(ctx context.Context, peers int, in io.Reader, out io.Writer) error {
	running, err := daemon.Open(ctx, daemon.Config{
		Listen: "127.0.0.1:0",
		// Every peer comes from one address.
		Rooms: server.Config{Limits: server.Limits{Rooms: peers, Connections: peers, ConnectionsPerAddress: peers}},
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		fmt.Fprintf(out, "%q\n", running.Addr())
		_, _ = io.Copy(io.Discard, in) // However it ends, the test is over.
	}()
	if err := running.Serve(ctx); err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(peakMemory())
}

// peakMemory returns the peak resident bytes on Linux, and elsewhere what the
// runtime has taken from the system.
func peakMemory() uint64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes uint64
	if _, err := fmt.Sscan(peak, &kibibytes); err == nil {
		return kibibytes << 10
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.Sys
}

// child is the other end of Serve.
type child struct {
	command *exec.Cmd
	input   io.Closer
	output  *json.Decoder
	address string
}

func startChild(command *exec.Cmd) (*child, error) {
	input, inErr := command.StdinPipe()
	output, outErr := command.StdoutPipe()
	command.Stderr = os.Stderr
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return nil, fmt.Errorf("start the server: %w", err)
	}
	c := &child{command: command, input: input, output: json.NewDecoder(output)}
	if err := c.output.Decode(&c.address); err != nil {
		return nil, fmt.Errorf("start the server: %w", errors.Join(err, input.Close(), command.Wait()))
	}
	return c, nil
}

// stop ends the server and returns what it used.
func (c *child) stop() (memory uint64, cpu time.Duration, err error) {
	if err := errors.Join(c.input.Close(), c.output.Decode(&memory), c.command.Wait()); err != nil {
		return 0, 0, fmt.Errorf("stop the server: %w", err)
	}
	return memory, c.command.ProcessState.UserTime() + c.command.ProcessState.SystemTime(), nil
}
