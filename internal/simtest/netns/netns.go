// Package netns runs a test in a network namespace with no way out, and builds
// hosts and NATs in it. A browser announces its addresses by mDNS and calls home
// when it starts, and none of that may leave the machine.
package netns

import (
	"bytes"
	"flag"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// insideEnv tells the process in the namespace from the one that started it.
const insideEnv = "BATON_IN_NAMESPACE"

// Run calls test in a namespace that has only loopback. It must be all that the
// calling test does, because it runs that test again in a new process.
func Run(t *testing.T, timeout time.Duration, test func()) {
	t.Helper()
	if os.Getenv(insideEnv) == "" {
		rerun(t, timeout)
		return
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, card := range interfaces {
		if card.Flags&net.FlagUp != 0 {
			t.Fatalf("this network namespace is not a new one: %s is up", card.Name)
		}
	}
	IP(t, "link set lo up")
	test()
}

// IP runs commands of the ip program, one a line.
func IP(t *testing.T, script string) {
	t.Helper()
	command(t, script, "ip", "-batch", "-")
}

func command(t *testing.T, input string, args ...string) {
	t.Helper()
	if os.Getenv(insideEnv) == "" {
		t.Fatalf("%s would change the machine: call it inside Run", args[0])
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", cmd, err, output)
	}
}

func rerun(t *testing.T, timeout time.Duration) {
	t.Helper()
	if _, err := exec.LookPath("ip"); err != nil {
		t.Fatal("cannot set up a network namespace without the ip command (iproute2)")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run="+pattern(t), "-test.timeout="+timeout.String())
	cmd.Env = append(os.Environ(), insideEnv+"=1")
	var output bytes.Buffer
	cmd.Stdout = io.MultiWriter(&output, t.Output())
	cmd.Stderr = cmd.Stdout
	if err := startIsolated(cmd); err != nil {
		t.Fatalf("cannot make a network namespace: %v", err)
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(output.String(), "--- PASS: "+t.Name()+" ") {
		t.Fatal("the test did not run in the namespace")
	}
}

// pattern matches this test alone, and those of its subtests that -run asks for.
func pattern(t *testing.T) string {
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	if asked := strings.Split(flag.Lookup("test.run").Value.String(), "/"); len(asked) > len(parts) {
		parts = append(parts, asked[len(parts):]...)
	}
	return strings.Join(parts, "/")
}
