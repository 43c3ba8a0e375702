//go:build linux

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/netns"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/server"
)

const secret = "a secret for tests only"

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("BATON_TEST_AS_SIGNAL") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// machine is a network namespace, and a folder that stands in for /etc/baton.
type machine struct {
	*testing.T
	folder   string
	trusting *tls.Config
}

// deploy runs a test against programs from Debian.
func deploy(t *testing.T, test func(machine)) {
	if os.Getenv("BATON_NETWORK_TESTS") != "1" {
		t.Skip("set BATON_NETWORK_TESTS=1 to run the tests that need nginx, nats-server and systemd-analyze")
	}
	t.Parallel()
	netns.Run(t, 5*time.Minute, func() {
		donor := httptest.NewTLSServer(nil) // for its certificate, which is valid for 127.0.0.1
		donor.Close()
		pair := donor.TLS.Certificates[0]
		m := machine{t, t.TempDir(), donor.Client().Transport.(*http.Transport).TLSClientConfig}
		m.write("fullchain.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
		m.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})))
		m.write("secret", secret)
		test(m)
	})
}

func (m machine) write(name, content string) string {
	path := filepath.Join(m.folder, name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// documented returns the code block in a language from the deployment page, with this machine's paths.
func (m machine) documented(language string) string {
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(must(os.ReadFile("../../docs/reference/deployment.md")))[1]
	return strings.NewReplacer("/etc/baton", m.folder, "${CREDENTIALS_DIRECTORY}", m.folder, "/usr/local/bin/signal", must(os.Executable())).Replace(string(block))
}

func (m machine) signal(flags ...string) *netns.Process {
	return netns.Start(m.T, []string{"BATON_TEST_AS_SIGNAL=1"}, append([]string{must(os.Executable())}, flags...)...)
}

// stop ends a process, and waits until its ports are free.
func stop(p *netns.Process) {
	_ = p.Kill() // It may have ended.
	<-p.Ended
}

// from returns a client with an address of its own, on loopback.
func (m machine) from(ip string) *http.Client {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(ip)}}
	return &http.Client{Transport: &http.Transport{TLSClientConfig: m.trusting, DialContext: dialer.DialContext, DisableKeepAlives: true}}
}

func (m machine) until(what string, holds func() bool) {
	m.Helper()
	start := time.Now()
	for !holds() {
		if time.Since(start) > time.Minute {
			m.Fatalf("never: %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
	m.Logf("%s: after %.1f s", what, time.Since(start).Seconds())
}

// status returns that of a GET, or 0.
func (m machine) status(url string) int {
	response, err := m.from("127.0.0.1").Get(url)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func (m machine) awaitHealth(origin string, want int) {
	m.Helper()
	m.until(origin+" is "+http.StatusText(want), func() bool { return m.status(origin+"/healthz") == want })
}

func token(name string) string {
	return must(server.NewToken([]byte(secret), "kart", name, time.Now().Add(time.Hour)))
}

// join enters the game "kart", and stays until the test ends.
func (m machine) join(origin, name string, request signaling.Request, via *http.Client) (*signaling.Client, error) {
	client := must(signaling.NewClient(strings.Replace(origin, "http", "ws", 1)+"/kart", name, token(name)))
	client.Request, client.HTTPClient = request, via
	conn, _, err := client.Dial(m.Context())
	if err == nil {
		m.Cleanup(func() { conn.Close() })
	}
	return client, err
}
