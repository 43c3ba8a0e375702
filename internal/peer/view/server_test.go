package view

import (
	"cmp"
	"io"
	"io/fs"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/baton/baton/internal/peer/headless"
)

func servePeer(t *testing.T) (*Server, *headless.Peer) {
	t.Helper()
	peer, _ := join(t, "red", smallWorld(), headless.Options{})
	return serve(t, Peer(peer)), peer
}

func TestOnlyTheViewsOwnPageConnects(t *testing.T) {
	s, _ := servePeer(t)
	address := s.listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		t.Errorf("it listens on %v", address)
	}
	own := address.String()
	for name, c := range map[string]struct {
		host, origin, token string
		want                int
	}{
		"its own page":               {own, "http://" + own, s.token, http.StatusSwitchingProtocols},
		"its own, through a tunnel":  {"localhost:9000", "http://localhost:9000", s.token, http.StatusSwitchingProtocols},
		"no token":                   {own, "http://" + own, "", http.StatusForbidden},
		"most of the token":          {own, "http://" + own, s.token[1:], http.StatusForbidden},
		"another site":               {own, "http://site.example", s.token, http.StatusForbidden},
		"another port of localhost":  {own, "http://127.0.0.1:1", s.token, http.StatusForbidden},
		"a file or a sandbox":        {own, "null", s.token, http.StatusForbidden},
		"no origin":                  {own, "", s.token, http.StatusForbidden},
		"a name pointed at loopback": {"site.example", "http://site.example", s.token, http.StatusForbidden},
		"a name like localhost":      {"localhost.example", "http://localhost.example", s.token, http.StatusForbidden},
	} {
		socket, status := dial(t.Context(), s, c.host, c.origin, c.token)
		if status != c.want {
			t.Errorf("%s got status %d, want %d", name, status, c.want)
		}
		if socket != nil {
			_ = socket.CloseNow()
		}
	}
	if other := serve(t, nil); other.token == s.token {
		t.Error("two views have one token")
	}
}

func TestFilesAreServedUnderAStrictPolicy(t *testing.T) {
	s := serve(t, nil)
	get := func(host, path string) (int, http.Header, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+s.listener.Addr().String()+path, nil)
		must(t, err)
		request.Host = cmp.Or(host, request.Host)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(t, err)
		return response.StatusCode, response.Header, string(body)
	}
	files, err := fs.ReadDir(embedded, "page")
	must(t, err)
	elsewhere := regexp.MustCompile(`https?://[^\s"]*`)
	for _, file := range files {
		status, header, body := get("", "/"+file.Name())
		if status != http.StatusOK || header.Get("Content-Type") == "" || strings.Contains(body, s.token) {
			t.Errorf("%s has status %d and type %q, or gives the token away", file.Name(), status, header.Get("Content-Type"))
		}
		if url := elsewhere.FindString(body); url != "" && url != "http://www.w3.org/2000/svg" {
			t.Errorf("%s refers to %s", file.Name(), url)
		}
	}
	_, header, _ := get("", "/")
	for _, rule := range []string{"default-src 'none';", "script-src 'self';", "connect-src 'self';", "frame-ancestors 'none';"} {
		if got := header.Get("Content-Security-Policy"); !strings.Contains(got, rule) {
			t.Errorf("the policy %q lacks %s", got, rule)
		}
	}
	if status, _, _ := get("site.example", "/"); status != http.StatusForbidden {
		t.Errorf("another host name got status %d", status)
	}
	if status, _, _ := get("", "/server.go"); status != http.StatusNotFound {
		t.Errorf("a file that is not the page's got status %d", status)
	}
}

func TestPagesAndRequestsAreLimited(t *testing.T) {
	s, _ := servePeer(t)
	var last *client
	for range maxPages {
		last = connect(t, s)
	}
	host := s.listener.Addr().String()
	another := func() (status int) {
		socket, status := dial(t.Context(), s, host, "http://"+host, s.token)
		if socket != nil {
			_ = socket.CloseNow()
		}
		return status
	}
	if status := another(); status != http.StatusServiceUnavailable {
		t.Errorf("one page too many got status %d", status)
	}
	last.send(strings.Repeat(" ", maxRequest+1))
	if _, _, err := last.socket.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("a long request ended in %v", err)
	}
	until(t, "its place is free", func() bool { return another() == http.StatusSwitchingProtocols })
}

func TestBadRequestsAreNamedAndChangeNothing(t *testing.T) {
	s, peer := servePeer(t)
	c := connect(t, s)
	for request, cause := range map[string]string{
		`{"op":"look"`:                                 "end",
		`{"op":"fly"}`:                                 "fly",
		`{"op":"look","screens":["a","b","c"]}`:        "3 screens",
		`{"op":"link","peer":"red","loss":2}`:          "out of range",
		`{"op":"cut","peer":"nobody","cut":true}`:      `no peer "nobody"`,
		`{"op":"drive","peer":"red","throttle":1}`:     "not in a car",
		`{"op":"enter","peer":"red","object":"crate"}`: "not a vehicle",
		`{"op":"kill","peer":"red"}`:                   "only peer demo",
	} {
		c.send(request)
		if got := c.look("").Notices; len(got) != 1 || !strings.Contains(got[0], cause) {
			t.Errorf("%s gave %q, want %q", request, got, cause)
		}
	}
	if peer.Link.IsCut() || peer.Link.Conditions().Loss != 0 {
		t.Error("the link changed")
	}
}

func FuzzParseRequest(f *testing.F) {
	f.Add([]byte(`{"op":"look","screens":["red","blue"],"time":1.5}`))
	f.Add([]byte(`{"op":"link","peer":"red","delay":0.1,"jitter":0.01,"loss":0.5}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := parseRequest(data)
		if err == nil && (r.Op == "" || len(r.Screens) > maxScreens || seconds(r.Time) < 0 || r.Loss > 1 || r.Delay < 0) {
			t.Errorf("%q was read as %+v", data, r)
		}
	})
}
