//go:build !js

package signaling_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/simtest/browsertest"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// servePage builds testdata/page, and serves it with these arguments. The page counts its WebSockets, and notes its pings.
func servePage(t *testing.T, args ...string) *httptest.Server {
	folder := t.TempDir()
	build := exec.Command("go", "build", "-o", filepath.Join(folder, "page.wasm"), "./testdata/page")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	root := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	page := fmt.Appendf(nil, `<script>%s
		var steps = [], sockets = 0, go = new Go();
		WebSocket = class extends WebSocket { constructor(...args) { super(...args); sockets++; } };
		const plainFetch = fetch;
		fetch = (...args) => plainFetch(...args).then(r => (r.status == 204 && steps.push("pinged"), r));
		go.argv = ["page", "%s"];
		WebAssembly.instantiateStreaming(fetch("page.wasm"), go.importObject).then(({instance}) => go.run(instance));
	</script>`, must(os.ReadFile(filepath.Join(root, "lib/wasm/wasm_exec.js"))), strings.Join(args, `", "`))
	must(0, os.WriteFile(filepath.Join(folder, "index.html"), page, 0o600))
	return httptest.NewServer(http.FileServer(http.Dir(folder)))
}

func TestInABrowserAPageListsMatchesAndOutwaitsAnOutage(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		config := server.Config{Secret: []byte("a secret for tests only")}
		token := func(name string) string {
			return must(server.NewToken(config.Secret, "kart", name, time.Now().Add(time.Hour)))
		}
		signal := must(server.Listen("127.0.0.1:0", config))
		host := must(signaling.NewClient(signal.URL("kart"), "host", token("host")))
		host.Request = signaling.Request{Create: 4, Listed: true, Properties: map[string]string{"mode": "race"}}
		conn, _, err := host.Dial(ctx)
		defer must(conn, err).Close()
		code := host.Room().Name

		site := servePage(t, signal.URL("kart"), token("page"))
		defer site.Close()
		must(0, chromedp.Do(ctx, chromedp.Navigate(site.URL)))
		await := func(step string, times int) {
			t.Helper()
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
				steps := must(chromedp.Run(ctx, chromedp.Evaluate[[]string]("steps")))
				if len(slices.DeleteFunc(slices.Clone(steps), func(s string) bool { return s != step })) >= times {
					return
				} else if time.Now().After(deadline) {
					t.Fatalf("no %q in %q", step, slices.Compact(steps))
				}
			}
		}
		await("refused without a token: true", 1)
		await("listed [{"+code+" 1 4 map[mode:race] true false}] <nil>", 1)
		await("in "+code+", closed: false", 1)
		for !host.Room().Closed && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}

		await("pinged", 1) // Only then does the page know that it can ask before it dials.
		signal.Server.Close()
		await("failed; unavailable: true", 5)
		signal.Close()
		await("failed; unavailable: false", 20)
		defer must(server.Listen(signal.Addr().String(), config)).Close()
		await("in "+code+", closed: true", 1)
		if sockets := must(chromedp.Run(ctx, chromedp.Evaluate[int]("sockets"))); sockets != 3 {
			t.Errorf("the page opened %d WebSockets, want one before, one in and one after the outage", sockets)
		}
	})
}
