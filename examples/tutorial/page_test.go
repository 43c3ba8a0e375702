package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton"
	"github.com/baton/baton/examples/internal/exampletest"
	"github.com/baton/baton/internal/simtest/browsertest"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling/server"
)

// TestThePageScores steers the page by what a native peer sees of it.
func TestThePageScores(t *testing.T) {
	folder := os.Getenv("BATON_TUTORIAL")
	if folder == "" {
		t.Skip(".ci/manual sets the page up as the guide says, and runs this")
	}
	browsertest.Run(t, func(ctx context.Context) {
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		signal, err := server.Listen("127.0.0.1:7400", server.Config{})
		must(err)
		defer signal.Close()
		network, err := mesh.Join(ctx, signal.URL("yard"), mesh.Options{Name: "watcher", Loopback: true})
		must(err)
		room, err := baton.NewSession(network, baton.Config{})
		must(err)
		defer room.Close()

		vite := exampletest.Start(t, "node", filepath.Join(folder, "node_modules/vite/bin/vite.js"), folder, "--host", "127.0.0.1")
		must(chromedp.Do(ctx, chromedp.Navigate(vite.Expect(`http://[\d.:]+`)[0])))

		for range time.Tick(50 * time.Millisecond) {
			room.Update(time.Now())
			must(ctx.Err())
			coin := room.Object("coin1")
			for _, peer := range room.Peers() {
				if room.PlayerValues(peer).Number("score") > 0 {
					return
				}
				if player := room.Object(peer); player != nil && coin != nil {
					must(steer(ctx, coin.State().Pos.Sub(player.State().Pos)))
				}
			}
		}
	})
}

// steer holds the arrow keys that lead one way.
func steer(ctx context.Context, way baton.Vec3) error {
	var script strings.Builder
	for key, far := range map[string]float64{"Left": -way[0], "Right": way[0], "Up": -way[2], "Down": way[2]} {
		fmt.Fprintf(&script, `dispatchEvent(new KeyboardEvent(%t ? "keydown" : "keyup", {key: "Arrow%s"}));`, far > 0.3, key)
	}
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool](script.String()))
	return err
}
