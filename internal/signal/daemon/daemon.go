// Package daemon is the signal server as an operator runs it: package server
// with TLS, health, metrics, TURN and NATS around it.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/signal/turn"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/server"
)

// Config sets up a Daemon. Only Listen is required.
type Config struct {
	Listen string
	// Rooms has its Bus and ICEServers filled in from the fields below.
	Rooms           server.Config
	TLSCert, TLSKey string
	// TURN runs if it has an Address.
	TURN turn.Config
	// TURNTCP and TURNTLS are further addresses for it. One that equals Listen
	// shares that port. TURNHost is where peers dial TURNTLS, as HOST or HOST:PORT.
	TURNTCP, TURNTLS, TURNHost string
	Outside                    Outside
	NATS                       string
	// NATSWait is how long Open waits for a NATS that cannot be reached.
	NATSWait time.Duration
	// Drain is how long shutting down waits for TURN relays to fall out of use.
	Drain time.Duration
}

// Daemon is a signal server that holds its ports.
type Daemon struct {
	log      *slog.Logger
	drain    time.Duration
	draining atomic.Bool

	listener net.Listener
	rooms    *server.Server
	turn     *turn.Server
	bus      *natsBus
	opened   []io.Closer
}

// Open claims the ports and joins the cluster. The caller must then call Serve.
func Open(ctx context.Context, config Config) (*Daemon, error) {
	config.Rooms.Log = cmp.Or(config.Rooms.Log, slog.New(slog.DiscardHandler))
	d := &Daemon{log: config.Rooms.Log, drain: config.Drain}
	if err := d.open(ctx, config); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *Daemon) open(ctx context.Context, config Config) error {
	outside, err := config.Outside.source()
	if err != nil {
		return err
	}
	config.Rooms.ICEServers = outside
	if config.TURN.Streams, err = d.listen(config); err != nil {
		return err
	}
	if config.TURN.Address.IsValid() {
		if d.turn, err = turn.Listen(config.TURN); err != nil {
			return err
		}
		d.opened = append(d.opened, d.turn)
		config.Rooms.ICEServers = func(user string, expiry time.Time) []signaling.ICEServer {
			return append(d.turn.ICEServers(user, expiry), outside(user, expiry)...)
		}
	}
	if config.NATS != "" {
		if d.bus, err = dialNATS(ctx, config.NATS, config.NATSWait, d.log); err != nil {
			return err
		}
		d.opened = append(d.opened, d.bus)
		config.Rooms.Bus = d.bus
	}
	if d.rooms, err = server.New(config.Rooms); err != nil {
		return err
	}
	d.opened = append(d.opened, d.rooms)

	d.log.Info("listening", "address", d.Addr().String(), "tls", config.TLSCert != "", "tokens", config.Rooms.Secret != nil, "nats", d.bus != nil)
	if d.turn != nil {
		d.log.Info("relaying", "address", d.turn.Addr().String(), "tcp", config.TURNTCP, "tls", config.TURNTLS)
		if config.Rooms.Secret == nil {
			d.log.Warn("without --secret-file, anyone who reaches this server can use its TURN relay")
		}
	}
	return nil
}

func (d *Daemon) close() {
	for _, part := range slices.Backward(d.opened) {
		_ = part.Close() // They fail only if they are closed already.
	}
}

// Addr returns the address of the HTTP server.
func (d *Daemon) Addr() net.Addr { return d.listener.Addr() }

// Serve runs until the context ends, and then drains: it fails health checks,
// sends its peers away, and gives the games that it relays a while to finish.
func (d *Daemon) Serve(ctx context.Context) error {
	defer d.close()
	web := d.rooms.HTTPServer(d.handler())
	// These are about single connections, such as a scanner's TLS handshake.
	web.ErrorLog = slog.NewLogLogger(d.log.Handler(), slog.LevelDebug)
	stopped := make(chan error, 1)
	go func() { stopped <- web.Serve(d.listener) }()
	select {
	case err := <-stopped:
		return errors.Join(fmt.Errorf("serve: %w", err), web.Close())
	case <-ctx.Done():
	}

	d.log.Info("draining", "peers", d.rooms.Stats().Peers)
	deadline := time.Now().Add(d.drain)
	d.draining.Store(true)
	err := d.rooms.Close()
	for d.turn != nil && d.turn.Allocations() > 0 && time.Now().Before(deadline) {
		time.Sleep(drainPoll)
	}
	err = errors.Join(err, web.Close())
	if cause := <-stopped; !errors.Is(cause, http.ErrServerClosed) {
		err = errors.Join(err, cause)
	}
	d.log.Info("stopped")
	return err
}

// handler gives every WebSocket to the rooms, so no room name is reserved.
func (d *Daemon) handler() http.Handler {
	pages := http.NewServeMux()
	pages.Handle("GET /metrics", d.metricsHandler())
	pages.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case d.draining.Load():
			http.Error(w, "draining", http.StatusServiceUnavailable)
		case d.bus != nil && !d.bus.up.Load():
			http.Error(w, "NATS is lost, so rooms are not shared with other servers", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	pages.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	pages.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This is a Baton signal server. Its rooms are WebSockets.", http.StatusNotFound)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if server.Handles(r) {
			d.rooms.ServeHTTP(w, r)
			return
		}
		pages.ServeHTTP(w, r)
	})
}
