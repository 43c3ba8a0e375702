//go:build linux

package networktest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/netns"
)

const (
	// patience is how long any one step may take, on a loaded machine.
	patience = time.Minute
	// startPatience is how long the browsers may take to start.
	startPatience = 4 * time.Minute

	signalAddress = netns.ServerIP + ":7400"
	turnAddress   = netns.ServerIP + ":3478"
	roomURL       = "ws://" + signalAddress + "/yard"

	// Both TURN servers relay from these ports, which the system never hands out.
	firstRelayPort, lastRelayPort = 20000, 20999
)

// world is the internet, and the programs and certificates for it.
type world struct {
	internet *netns.Internet
	folder   string
	players  sync.Map
}

func newWorld(t *testing.T) *world {
	w := &world{internet: netns.NewInternet(t), folder: t.TempDir()}
	run(t, nil, "go", "build", "-o", w.folder, "./probe", "../../../cmd/signal")
	run(t, []string{"GOOS=js", "GOARCH=wasm"}, "go", "build", "-o", w.file("probe.wasm"), "./probe")
	check(t, os.WriteFile(w.file("secret"), []byte("a secret that the two servers share"), 0o600))

	request := []string{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "2"}
	run(t, nil, append(request, "-subj", "/CN=test", "-keyout", w.file("ca.key"), "-out", w.file("ca.pem"))...)
	run(t, nil, append(request, "-subj", "/CN="+netns.ServerName, "-keyout", w.file("server.key"), "-out", w.file("server.pem"),
		"-CA", w.file("ca.pem"), "-CAkey", w.file("ca.key"),
		"-addext", "subjectAltName=DNS:"+netns.ServerName, "-addext", "basicConstraints=CA:FALSE")...)
	w.serveControl(t)
	return w
}

func (w *world) file(name string) string { return filepath.Join(w.folder, name) }

func (w *world) startSignal(t *testing.T, address string, flags ...string) *netns.Process {
	server := netns.Start(t, nil, append([]string{w.file("signal"), "--listen", address}, flags...)...)
	awaitPort(t, address)
	return server
}

// embeddedTURN returns the signal command's flags for its own TURN server.
func embeddedTURN(ports int) []string {
	return []string{"--turn", turnAddress, fmt.Sprint("--turn-min-port=", firstRelayPort), fmt.Sprint("--turn-max-port=", firstRelayPort+ports-1)}
}

// startCoturn returns the signal command's flags for handing out some URLs of it.
func (w *world) startCoturn(t *testing.T, urls ...string) []string {
	secret, err := os.ReadFile(w.file("secret"))
	check(t, err)
	netns.Start(t, nil, "turnserver", "-n", "--no-cli", "--no-dtls", "--log-file=stdout", "--realm=test", "--relay-threads=1",
		"--pidfile="+w.file("coturn.pid"), "--db="+w.file("coturn.db"), "--cert="+w.file("server.pem"), "--pkey="+w.file("server.key"),
		"--listening-ip="+netns.ServerIP, "--relay-ip="+netns.ServerIP, "--use-auth-secret", "--static-auth-secret="+string(secret),
		fmt.Sprint("--min-port=", firstRelayPort), fmt.Sprint("--max-port=", lastRelayPort))
	awaitPort(t, turnAddress)
	return []string{"--ice", strings.Join(urls, ","), "--ice-secret-file", w.file("secret")}
}

func awaitPort(t *testing.T, address string) {
	t.Helper()
	until(t, address+" is open", func() any {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// relayPorts returns the ports of all TURN allocations, as the kernel has them.
func relayPorts(t *testing.T) (ports []int) {
	table, err := os.ReadFile("/proc/self/net/udp")
	check(t, err)
	for line := range strings.Lines(string(table)) {
		var row, ip, port int
		if _, err := fmt.Sscanf(line, "%d: %x:%x", &row, &ip, &port); err == nil && port >= firstRelayPort && port <= lastRelayPort {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return ports
}

func awaitAllocations(t *testing.T, atMost int) {
	t.Helper()
	until(t, fmt.Sprintf("at most %d allocations are held", atMost), func() any {
		ports := relayPorts(t)
		return unless(len(ports) <= atMost, ports)
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output))
}

// until waits for an obstacle to be nil.
func until(t *testing.T, what string, obstacle func() any) {
	t.Helper()
	within(t, patience, what, obstacle)
}

func within(t *testing.T, limit time.Duration, what string, obstacle func() any) {
	t.Helper()
	start := time.Now()
	for why := obstacle(); why != nil; why = obstacle() {
		if time.Since(start) > limit {
			t.Fatalf("never happened: %s (%+v)", what, why)
		}
		time.Sleep(25 * time.Millisecond)
	}
	if took := time.Since(start); took > time.Second {
		t.Logf("after %v: %s", took.Round(10*time.Millisecond), what)
	}
}

func unless(ok bool, why any) any {
	if ok {
		return nil
	}
	return why
}
