package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/metrics"
	"github.com/baton/baton/internal/peer/view"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/rollback"
)

type joinCommand struct {
	URL  string `arg:"" help:"The room, such as ws://127.0.0.1:7400/yard, or with --match, --create or --code the game."`
	Name string `required:"" help:"This peer's name, unique in the room."`
	JSON bool   `help:"Speak the line protocol on standard input and output."`
	roomFlags
	viewFlags
	Metrics string `placeholder:"HOST:PORT" help:"Serve Prometheus /metrics and /debug/pprof/ there."`

	Find findFlags `embed:"" group:"Finding a room"`

	Loopback    bool     `group:"Network" help:"Use only loopback addresses."`
	Token       string   `group:"Network" env:"BATON_TOKEN" help:"The token for the signal server."`
	STUN        []string `group:"Network" placeholder:"URL" help:"A STUN server, such as stun:HOST:3478, besides those that the signal server names."`
	Budget      int      `group:"Network" default:"256" help:"The most that this peer sends to any one other, in kbit/s on the wire."`
	UploadLimit int      `group:"Network" placeholder:"KBITS" help:"The most that it sends to all others together, in the state mode."`

	Fitness   float64       `group:"State mode" default:"0.5" help:"How good a host this peer is, 0 to 1."`
	Save      string        `group:"State mode" placeholder:"FILE" help:"Keep the room in this scene file, and resume from it instead of --scene if it exists."`
	SendRate  float64       `group:"State mode" default:"20" help:"Snapshots a second."`
	Smoothing string        `group:"State mode" default:"interpolate" enum:"interpolate,predict" help:"Show remote objects slightly in the past, or at the present (${enum})."`
	Delay     time.Duration `group:"State mode" placeholder:"D" help:"Pin how far in the past interpolate shows them, such as 100ms. The default adapts."`

	Players    int  `group:"Input modes" default:"1" help:"Tick 0 waits for this many peers."`
	InputDelay int  `group:"Input modes" placeholder:"TICKS" help:"Hold local input back by at least this many ticks."`
	Spectate   bool `group:"Input modes" help:"Watch without playing."`
	SyncTest   int  `group:"Input modes" placeholder:"TICKS" help:"Run this many ticks again after each one, and fail with the first tick and body that differ."`

	TickRate  int     `group:"The room's rules, which its first peer sets" placeholder:"HZ" help:"Ticks a second (default 60)."`
	CellSize  float64 `group:"The room's rules, which its first peer sets" placeholder:"M" help:"The edge of a cell of interest (default 256)."`
	MinHosts  int     `group:"The room's rules, which its first peer sets" placeholder:"N" help:"The least number of hosts (default 5)."`
	HostShare float64 `group:"The room's rules, which its first peer sets" placeholder:"SHARE" help:"The share of a large room that hosts (default 0.2)."`

	Rules ruleFlags `embed:"" group:"Against cheats, in the state mode. The first peer sets all but the last"`

	Link linkFlags `embed:"" prefix:"link-" group:"A bad link, for testing"`
}

func (c *joinCommand) Validate() error {
	switch {
	case c.Delay != 0 && c.Smoothing == "predict":
		return errors.New("--delay needs --smoothing interpolate: predict shows the present")
	case c.Rules != ruleFlags{} && c.Mode.SendsInputs():
		return errors.New("the rules against cheats need --mode state: the input modes compare hashes instead")
	case c.Save != "" && c.Mode.SendsInputs():
		return errors.New("--save needs --mode state: in an input mode, use --record")
	case c.Save != "" && c.Record != "" && filepath.Clean(c.Save) == filepath.Clean(c.Record):
		return errors.New("--save and --record name the same file")
	case c.Spectate && !c.Mode.SendsInputs():
		return errors.New("--spectate needs an input mode, such as --mode rollback")
	case c.InputDelay != 0 && !c.Mode.SendsInputs():
		return errors.New("--input-delay needs an input mode, such as --mode rollback")
	case c.SyncTest != 0 && !c.Mode.SendsInputs():
		return errors.New("--sync-test needs an input mode, such as --mode rollback")
	}
	// The sessions have the full ranges, but to them 0 would mean the default.
	return cmp.Or(
		inRange("fitness", c.Fitness, 0, 1),
		inRange("players", c.Players, 1, rollback.MaxPlayers),
		inRange("sync-test", c.SyncTest, 0, 200),
		inRange("send-rate", c.SendRate, 1, physics.MaxStepRate),
		inRange("budget", c.Budget, 1, 1_000_000),
		c.Rules.Validate(),
		c.Link.Validate(),
		c.checkView(),
	)
}

func (c *joinCommand) Run(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	var listener net.Listener
	if c.Metrics != "" {
		if listener, err = net.Listen("tcp", c.Metrics); err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer listener.Close()
		options.Mesh.Logger.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	}
	viewer, err := c.listenForView()
	if err != nil {
		return err
	}
	defer viewer.close()
	peer, err := headless.Join(ctx, options)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	if listener != nil {
		defer metrics.Serve(listener, peer.Stats).Close()
	}
	viewer.show(view.Peer(peer), os.Stderr)
	var ops io.Reader
	if c.JSON {
		ops = os.Stdin
	}
	surviveBrokenPipe()
	return peer.Speak(ctx, ops, os.Stdout)
}

func (c *joinCommand) options() (headless.Options, error) {
	request, err := c.Find.request()
	if err != nil {
		return headless.Options{}, err
	}
	save, err := headless.OpenSaveFile(c.Save)
	if err != nil {
		return headless.Options{}, fmt.Errorf("--save: %w", err)
	}
	world, err := c.scene()
	options := headless.Options{
		URL: c.URL,
		Mesh: mesh.Options{
			Name: c.Name, Token: c.Token, Room: request, Loopback: c.Loopback,
			Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)),
		},
		Mode: c.Mode,
		Session: baton.Config{
			Scene: world, TickRate: c.TickRate, CellSize: c.CellSize, MinHosts: c.MinHosts, HostShare: c.HostShare,
			FitnessBias: c.Fitness - 0.5, SendRate: c.SendRate, Budget: c.Budget, UploadLimit: c.UploadLimit, Delay: c.Delay,
			Rules: c.Rules.rules(),
		},
		RemoveCheats: c.Rules.RemoveCheats,
		Players:      c.Players,
		InputDelay:   c.InputDelay,
		Spectate:     c.Spectate,
		SyncTest:     c.SyncTest,
		Link:         c.Link.conditions(),
		Record:       headless.NewRecorder(c.Record),
		Save:         save,
	}
	if c.Smoothing == "predict" {
		options.Session.Smoothing = baton.Predict
	}
	if len(c.STUN) > 0 {
		options.Mesh.ICEServers = []mesh.ICEServer{{URLs: c.STUN}}
	}
	return options, err
}

// unlessInterrupted drops an error that only says that the user pressed Ctrl-C.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
