package netns

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// maxShown is how much of a program's output a failed test shows, in bytes.
const maxShown = 1500

// Process is a program that a test has started.
type Process struct {
	*os.Process
	// Ended is closed when it has exited.
	Ended <-chan struct{}
}

// Start runs a program, with more variables in its environment, until the test
// ends. If the test has failed by then, the end of its output goes to the log.
func Start(t *testing.T, env []string, args ...string) *Process {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), output, output
	kill, err := startGroup(cmd)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // Most are killed.
	}()
	t.Cleanup(func() {
		kill()
		<-ended
		if text, _ := os.ReadFile(output.Name()); t.Failed() && len(text) > 0 {
			t.Logf("%s said:\n%s", cmd, text[max(0, len(text)-maxShown):])
		}
	})
	return &Process{cmd.Process, ended}
}
