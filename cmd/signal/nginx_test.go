//go:build linux

package main

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/baton/baton/internal/simtest/netns"
	"github.com/baton/baton/signaling"
)

const proxied = "https://127.0.0.1"

// behindNginx runs the documented block without the lines that have a word, if
// one is given, before a server that admits one connection from each address.
func (m machine) behindNginx(without string) (signal *netns.Process) {
	block := m.documented("nginx")
	if without != "" {
		block = regexp.MustCompile(`.*`+without+`.*;`).ReplaceAllString(block, "")
	}
	var paths strings.Builder
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		fmt.Fprintf(&paths, "%s_temp_path %s/%[1]s;\n", kind, m.folder)
	}
	config := fmt.Sprintf("daemon off; master_process off; user root; pid %s/pid; events {} http { access_log off; %s %s }", m.folder, &paths, block)
	netns.Start(m.T, nil, "nginx", "-e", "stderr", "-c", m.write("nginx.conf", config))
	signal = m.signal("--trust-proxy", "127.0.0.1/32", "--max-per-address", "1", "--secret-file", m.folder+"/secret")
	m.awaitHealth(proxied, http.StatusOK)
	return signal
}

// claiming says that it forwards for another address.
type claiming struct{ http.RoundTripper }

func (c claiming) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("X-Forwarded-For", "203.0.113.9")
	return c.RoundTripper.RoundTrip(r)
}

// joinsTwice reports whether an address gets a second connection by claiming to be another.
func (m machine) joinsTwice(ip string) bool {
	must(m.join(proxied, "first", signaling.Request{}, m.from(ip)))
	_, err := m.join(proxied, "second", signaling.Request{}, &http.Client{Transport: claiming{m.from(ip).Transport}})
	if err != nil && !errors.Is(err, signaling.ErrRate) {
		m.Fatal(err)
	}
	return err == nil
}

func TestTheDocumentedNginxBlock(t *testing.T) {
	deploy(t, func(m machine) {
		signal := m.behindNginx("")
		if m.joinsTwice("127.0.0.2") {
			t.Error("a client chose its own address")
		}

		// A lobby's token of nearly the largest size, for a numbered player, from a clock that is ahead.
		claims := jwt.MapClaims{"room": "kart", "sub": 42, "nbf": time.Now().Unix() + 30, "exp": time.Now().Unix() + 90, "more": strings.Repeat("x", 2900)}
		large := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret)))
		host := must(signaling.NewClient("wss://127.0.0.1/kart", "42", large))
		host.Request = signaling.Request{Create: 4, Listed: true, Properties: map[string]string{"notes": strings.Repeat("x", 500)}}
		for _, ip := range []string{"127.0.0.3", "127.0.0.4"} { // The second hello has a pass and the room too.
			host.HTTPClient = m.from(ip)
			conn, _, err := host.Dial(t.Context())
			defer must(conn, err).Close()
		}
		rooms, err := signaling.ListRooms(t.Context(), "wss://127.0.0.1/kart", signaling.ListOptions{Token: large, HTTPClient: m.from("127.0.0.5")})
		if len(rooms) != 1 || rooms[0].Name != host.Room().Name {
			t.Errorf("the list is %v, %v", rooms, err)
		}

		stop(signal)
		if _, err := m.join(proxied, "late", signaling.Request{}, m.from("127.0.0.6")); !errors.Is(err, signaling.ErrUnavailable) {
			t.Errorf("with no server behind it: %v", err)
		}
	})
}

func TestNginxMustSetTheClientsAddress(t *testing.T) {
	deploy(t, func(m machine) {
		m.behindNginx("X-Forwarded-For")
		if !m.joinsTwice("127.0.0.2") {
			t.Error("the line makes no difference")
		}
	})
}

func TestNginxWithoutTheUpgradeIsNamedAsTheCause(t *testing.T) {
	deploy(t, func(m machine) {
		m.behindNginx("proxy_(http_version|set_header Upgrade|set_header Connection)")
		if _, err := m.join(proxied, "a", signaling.Request{}, m.from("127.0.0.2")); err == nil || !strings.Contains(err.Error(), "drops the Upgrade") {
			t.Errorf("got %v", err)
		}
	})
}
