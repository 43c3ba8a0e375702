//go:build linux

package networktest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/netns"
	"github.com/baton/baton/transport"
)

const controlURL = "http://" + netns.ControlIP

const page = `<!doctype html><script src="wasm_exec.js"></script><script type="module">
const go = new Go();
go.argv = ["probe", location.hash.slice(1), location.origin + "/status"];
go.run((await WebAssembly.instantiateStreaming(fetch("probe.wasm"), go.importObject)).instance);
</script>`

// These only keep Firefox from spending time on its start. WebRTC is as a player has it.
const firefoxPreferences = `
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("devtools.console.stdout.content", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

// player is a probe in a home of its own.
type player struct {
	name string
	home *netns.Home

	mu     sync.Mutex
	order  Order
	status Status
	log    string
}

// serveControl serves the page, and takes the probes' reports.
func (w *world) serveControl(t *testing.T) {
	site := http.NewServeMux()
	site.HandleFunc("GET /{$}", func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, page) })
	site.Handle("GET /probe.wasm", http.FileServer(http.Dir(w.folder)))
	site.Handle("GET /wasm_exec.js", http.FileServer(http.Dir(filepath.Join(run(t, nil, "go", "env", "GOROOT"), "lib", "wasm"))))
	site.HandleFunc("POST /status", func(out http.ResponseWriter, r *http.Request) {
		var status Status
		if err := json.NewDecoder(r.Body).Decode(&status); err != nil {
			return // The probe was killed.
		}
		found, _ := w.players.Load(status.Name)
		p := found.(*player)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.status, p.log = status, p.log+status.Log
		_ = json.NewEncoder(out).Encode(p.order)
	})
	listener, err := net.Listen("tcp", netns.ControlIP+":80")
	check(t, err)
	web := &http.Server{Handler: site, ReadHeaderTimeout: time.Minute}
	go web.Serve(listener) //nolint:errcheck // It ends when it is closed.
	t.Cleanup(func() { web.Close() })
}

func (w *world) newPlayer(t *testing.T, name string) *player {
	p := &player{name: name, home: w.internet.NewHome(t)}
	w.players.Store(name, p)
	return p
}

func (w *world) startNative(t *testing.T, name string) *player {
	p := w.newPlayer(t, name)
	p.home.Start(t, []string{"SSL_CERT_FILE=" + w.file("ca.pem")}, w.file("probe"), name, controlURL+"/status")
	return p
}

func (w *world) startFirefox(t *testing.T, name string) *player {
	p, profile := w.newPlayer(t, name), w.file(name)
	w.trustCA(t, profile)
	check(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	p.home.Start(t, []string{"HOME=" + profile}, "firefox-esr", "--headless", "--no-remote", "--profile", profile, controlURL+"/#"+name)
	return p
}

func (w *world) startChromium(t *testing.T, name string) *player {
	p, profile := w.newPlayer(t, name), w.file(name)
	w.trustCA(t, filepath.Join(profile, ".pki", "nssdb"))
	// In the namespace every user is root, as whom Chromium has no sandbox.
	p.home.Start(t, []string{"HOME=" + profile}, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--no-proxy-server", "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
		"--password-store=basic", "--remote-debugging-port=0", "--user-data-dir="+profile, controlURL+"/#"+name)
	return p
}

func (w *world) trustCA(t *testing.T, database string) {
	check(t, os.MkdirAll(database, 0o700))
	run(t, nil, "certutil", "-N", "--empty-password", "-d", "sql:"+database)
	run(t, nil, "certutil", "-A", "-n", "test", "-t", "C,,", "-i", w.file("ca.pem"), "-d", "sql:"+database)
}

func (p *player) look() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.status
}

func (p *player) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log
}

var leave Order

// tell gives an order, and returns a function that waits until it is carried out.
func (p *player) tell(order Order) (wait func(*testing.T) Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	order.Number = p.order.Number + 1
	p.order = order
	return func(t *testing.T) Status {
		t.Helper()
		until(t, p.name+" has done as told", func() any { return unless(p.look().Done == order.Number, p.look()) })
		if status := p.look(); status.Err != "" {
			t.Fatalf("%s, after %v: %s", p.name, status.Took, status.Err)
		}
		return p.look()
	}
}

// join puts players behind one kind of router, and into a room until the test ends.
func join(t *testing.T, url string, router netns.Router, players ...*player) {
	t.Helper()
	for _, p := range players {
		p.prepare(t, router)
		t.Logf("%s joined in %v", p.name, p.tell(Order{URL: url})(t).Took.Round(10*time.Millisecond))
	}
}

func (p *player) prepare(t *testing.T, router netns.Router) {
	p.home.SetRouter(t, router)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = ""
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s logged:\n%s", p.name, p.logged())
		}
		p.tell(leave)(t)
	})
}

// play waits until every pair has a path of one kind, and new datagrams both ways.
func play(t *testing.T, path transport.Path, players ...*player) {
	t.Helper()
	var names []string
	before := map[*player]Status{}
	for _, p := range players {
		names, before[p] = append(names, p.name), p.look()
	}
	until(t, fmt.Sprintf("%s play by the %s path", strings.Join(names, ", "), path), func() any {
		for _, p := range players {
			for _, other := range names {
				seen := p.look().Peers[other]
				if other != p.name && (seen.Path != path || seen.Datagrams < before[p].Peers[other].Datagrams+5) {
					return fmt.Sprintf("%s has %+v for %s", p.name, seen, other)
				}
			}
		}
		return nil
	})
}
