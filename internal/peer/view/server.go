// Package view serves a 3D view of a live peer, a demo or a recording to a
// browser on the same machine.
//
// A page asks for each picture that it draws, and nothing is sent unasked. So a
// slow or hidden page costs the peer nothing, and no queue can build up.
package view

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"sync"

	"github.com/coder/websocket"
)

//go:embed page
var embedded embed.FS

// Subject is what a view shows: see [Peer], [Demo] and [Recording].
type Subject interface {
	visit() visit
}

// visit is one page's dealings with a subject. One goroutine uses it.
type visit interface {
	look(request) picture
	do(context.Context, request) error
	close()
}

// Server serves one subject.
type Server struct {
	listener net.Listener
	token    string
	http     http.Server
	subject  Subject
	ctx      context.Context
	stop     context.CancelFunc

	mu    sync.Mutex
	pages int
	gone  sync.WaitGroup
}

// Listen takes a port on loopback, or any free one for 0. Browsers wait until Show.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text()}
	s.ctx, s.stop = context.WithCancel(context.Background())
	routes := http.NewServeMux()
	routes.HandleFunc("GET /socket", s.serveSocket)
	routes.HandleFunc("GET /", serveFile)
	s.http.Handler, s.http.ReadHeaderTimeout = guard(routes), headerTimeout
	return s, nil
}

// URL is the address to open. Its fragment is the token that lets a page in.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/#" + s.token }

// Show starts to serve. Call it once.
func (s *Server) Show(subject Subject) {
	s.subject = subject
	go func() { _ = s.http.Serve(s.listener) }() // it ends with Close
}

// Close disconnects every page, and returns once none uses the subject.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	_, _ = s.http.Close(), s.listener.Close() // the second is for a server that never showed
	s.gone.Wait()
}

// policy lets the page load only its own files, keeps text from becoming
// markup, and keeps other pages from framing it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// guard refuses any name but loopback's, since a site can point its own name at
// this machine. Any port will do, so that an SSH tunnel works.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch (&url.URL{Host: r.Host}).Hostname() {
		case "127.0.0.1", "localhost", "::1":
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "the view answers only to 127.0.0.1 and localhost", http.StatusForbidden)
		}
	})
}

// contentTypes stands in for package mime, which on Windows believes a registry
// that often calls scripts plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	content, err := fs.ReadFile(embedded, "page"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content)
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Origin") != "http://"+r.Host:
		http.Error(w, "only the view's own page may connect", http.StatusForbidden)
		return
	case subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) != 1:
		http.Error(w, "the token is wrong: open the whole address that peer printed", http.StatusForbidden)
		return
	case !s.admit():
		http.Error(w, "too many pages are open", http.StatusServiceUnavailable)
		return
	}
	defer s.dismiss()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	converse(s.ctx, socket, s.subject)
}

func (s *Server) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages == maxPages || s.ctx.Err() != nil {
		return false
	}
	s.pages++
	s.gone.Add(1)
	return true
}

func (s *Server) dismiss() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages--
	s.gone.Done()
}
