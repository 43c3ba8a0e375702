package view

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/internal/simtest/browsertest"
	"github.com/baton/baton/scene"
)

// redPixels counts those in a picture that have the first peer's colour, in sun or shade.
func redPixels(picture image.Image, within image.Rectangle) (count int) {
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for x := within.Min.X; x < within.Max.X; x++ {
			if r, g, b, _ := picture.At(x, y).RGBA(); r > 0x5000 && r > 2*g && r > 2*b {
				count++
			}
		}
	}
	return count
}

func TestInABrowserAPersonPlays(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		const name = `<img src=x onerror="document.title='taken'">`
		world := smallWorld()
		world.Bodies[2].Pos, world.Bodies[3].Pos = geom.Vec3{-16, 1, 0}, geom.Vec3{-8, 0.5, 0} // the crate is in the middle
		peer, _ := join(t, name, world, headless.Options{})
		page := open(ctx, t, serve(t, Peer(peer)))

		x, y := page.spot(".picture canvas", 0.5, 0.5)
		page.drag(x, y, x, y+60) // the camera looks along +z
		until(t, "a drag has pulled the crate nearer", func() bool { return objectOf(peer, "crate").Pos[2] < -1 })
		must(t, peer.With(func(room protocol.Room) error {
			return room.Set("crate", protocol.Change{Pos: &world.Bodies[3].Pos, Vel: &geom.Vec3{}, Spin: &geom.Vec3{}, Teleport: true})
		}))
		until(t, "a click has pushed the crate away", func() bool {
			page.click(".picture canvas", 0.5)
			return objectOf(peer, "crate").Pos[2] > 1
		})

		page.key(input.DispatchKeyEventTypeKeyDown, "KeyW")
		until(t, "W drives a car", func() bool { return objectOf(peer, "car").Vel[2] > 3 })
		page.key(input.DispatchKeyEventTypeKeyUp, "KeyW")
		page.key(input.DispatchKeyEventTypeKeyDown, "Space")
		until(t, "Space stops it", func() bool { return objectOf(peer, "car").Vel.Len() < 0.1 })
		page.awaitText(".tags bdi", name+" (you)")
		if page.text(".legend .name") != name || page.text(".title option") != name {
			t.Errorf("the name is shown as %q and %q", page.text(".legend .name"), page.text(".title option"))
		}
		if evaluate[bool](page, `document.title !== "Baton" || document.images.length !== 1`) {
			t.Error("a name became markup")
		}
		if evaluate[bool](page, `(() => { try { document.body.innerHTML = "<b>"; return true } catch { return false } })()`) {
			t.Error("the browser would let text become markup")
		}
		if got := redPixels(page.screenshot("driving"), image.Rect(400, 200, 500, 320)); got < 300 {
			t.Errorf("the followed car has %d pixels of its owner's colour", got)
		}

		page.press("KeyC")
		until(t, "C changes cars", func() bool { return objectOf(peer, "spare").Held && !objectOf(peer, "car").Held })
		page.awaitText(`[aria-pressed="true"]`, "Follow F")
		page.press("KeyX")
		until(t, "X gets out", func() bool { return !objectOf(peer, "spare").Held })
	})
}

func TestInABrowserAPersonWalksAndSeesTheValues(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		world, err := scene.Parse([]byte(`{"values":{"<b>round":2},"bodies":[
			{"height_field":{"cell":[8,8],"heights":[[0,0,0,0],[0,0,0,0],[0,0,0,0],[3,1,2,4]]},"mass":0},
			{"name":"me","capsule":{"radius":0.3,"length":1.2},"mass":80,"pos":[0,0.9,-3],"character":{}}]}`))
		must(t, err)
		peer, _ := join(t, "red", world, headless.Options{})
		page := open(ctx, t, serve(t, Peer(peer)))
		page.awaitText(".values .name", "<b>round")
		page.awaitText(".values .value", "2")
		page.key(input.DispatchKeyEventTypeKeyDown, "KeyW")
		until(t, "W walks away from the camera", func() bool { return objectOf(peer, "me").Vel[2] > 3.9 })
		page.key(input.DispatchKeyEventTypeKeyUp, "KeyW")
		until(t, "it stands", func() bool { return objectOf(peer, "me").Vel.Len() < 0.1 })
		page.screenshot("walking")
		page.press("Space")
		until(t, "Space jumps", func() bool { return objectOf(peer, "me").Vel[1] > 1 })
	})
}

func TestInABrowserAPersonDirectsTheDemo(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		d := startDemo(t, demo.Options{Peers: 2, Scene: smallWorld(), CellSize: 32, Wait: true})
		page, blue := open(ctx, t, serve(t, Demo(d))), d.Member("blue")
		const right = ".screen:last-child "
		page.click(right+"[name=delay]", 0.5)
		page.click(right+"[name=jitter]", 0.5)
		page.click(right+"[name=loss]", 0.4)
		until(t, "the sliders spoil the right screen's link", func() bool {
			link := blue.Link.Conditions()
			return link.Delay > 100*time.Millisecond && link.Jitter > 0 && link.Loss > 0
		})
		page.await(`Number(document.querySelector("figure:nth-child(2) b")?.textContent) > 100`)
		page.click(right+".cut", 0.5)
		page.awaitText(right+".cut", "Reconnect")
		if !blue.Link.IsCut() || d.Member("red").Link.IsCut() {
			t.Error("the wrong peer is cut off")
		}
		page.screenshot("demo")
		page.click(`[data-command="add"]`, 0.5)
		page.awaitText(".legend .name", "green")
		page.click(right+".kill", 0.5)
		page.await(`document.querySelector(".screen:last-child select").value === "green"`)
		if d.Member("blue") != nil {
			t.Error("blue lives")
		}
	})
}

func TestInABrowserARecordingPlays(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		page := open(ctx, t, serve(t, Recording(record(t, headless.State), 0, 0)))
		const share = `((scrub.value - scrub.min) / (scrub.max - scrub.min))`
		page.awaitText("#play", "Play")
		page.await(share + ` > 0.999`)
		page.click("#scrub", 0.25)
		page.await(`Math.abs(` + share + ` - 0.25) < 0.02`)
		page.screenshot("recording")
		evaluate[string](page, `speed.value = "0.1"`)
		start := time.Now()
		page.press("Space")
		page.await(share + ` > 0.4`)
		if took := time.Since(start); took < time.Second {
			t.Errorf("at a tenth of the speed, over 0.1 s played in %v", took)
		}
	})
}

func TestInABrowserAnotherSiteIsKeptOutEvenWithTheToken(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		s, _ := servePeer(t)
		connects := fmt.Sprintf(`new Promise((resolve) => Object.assign(new WebSocket("ws://%s/socket?token=%s"),
			{ onopen: () => resolve(true), onerror: () => resolve(false) }))`, s.listener.Addr(), s.token)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><iframe src="%s"></iframe>`, s.URL())
		}))
		defer site.Close()
		must(t, chromedp.Do(ctx, chromedp.Navigate(site.URL)))
		if evaluate[bool](tab{t, ctx}, connects) {
			t.Error("another site's socket was let in")
		}
		s.mu.Lock()
		if s.pages != 0 {
			t.Error("the view runs in another site's frame")
		}
		s.mu.Unlock()
		if !evaluate[bool](open(ctx, t, s), connects) {
			t.Error("the same script is refused on the view's own page")
		}
	})
}

// drawAlone draws one body with the page's own modules, and returns the share
// of the canvas that it covers.
const drawAlone = `async (body) => {
	const [{ World }, { Sketch }, { Renderer }, { Lens }] = await Promise.all(
		["world", "sketch", "renderer", "camera"].map((name) => import("./" + name + ".js")));
	const canvas = window.canvas ??= Object.assign(document.createElement("canvas"), { width: 200, height: 200 });
	const renderer = window.renderer ??= new Renderer(canvas);
	const lens = new Lens([0, 0, 0], { yaw: 0, pitch: 0, range: 1000 }, 1);
	lens.spread = [0.002, 0.002];
	const pixels = (added) => {
		const world = new World();
		world.take({ time: 0, clock: 0, tick: 0, cellSize: 0, cast: { added, removed: [], moving: [] } });
		renderer.draw(new Sketch(world, {}, lens.eye), lens);
		const gl = canvas.getContext("webgl2"), read = new Uint8Array(200 * 200 * 4);
		gl.readPixels(0, 0, 200, 200, gl.RGBA, gl.UNSIGNED_BYTE, read);
		return new Uint32Array(read.buffer);
	};
	const [empty, drawn] = [pixels([]), pixels([{ body }])];
	return drawn.filter((pixel, i) => pixel !== empty[i]).length / drawn.length;
}`

func TestInABrowserEveryShapeHasItsOutline(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		must(t, chromedp.Do(ctx, chromedp.Navigate(strings.Split(serve(t, nil).URL(), "#")[0]+"style.css")))
		for shape, want := range map[string]float64{ // m², seen along z
			`"box":[3,1,2]`: 3,
			`"box":[3,1,2],"rot":[0,0.7071,0,0.7071],"sensor":true`: 2,
			`"sphere":1.5`:                        math.Pi * 2.25,
			`"capsule":{"radius":0.5,"length":2}`: 2 + math.Pi/4,
			`"hull":[[-1,-1,-1],[0,-1,-1],[1,-1,-1],[1,1,-1],[0,0,-1],[-1,1,-1],[-1,1,-1],[0,0,0],[0,0,1]]`: 4,
			`"mesh":{"vertices":[[0,0,0],[2,0,0],[0,2,0],[-2,0,0]],"triangles":[[0,1,2],[0,3,2]]},"mass":0`: 4,
			`"box":[1,1,1],"shapes":[{"box":[1,1,2],"pos":[0,1.2,0],"rot":[0,0.7071,0,0.7071]}]`:            3,
			`"point":true`: 0.08,
		} {
			body, err := scene.ParseBody([]byte(`{"name":"it",` + shape + `}`))
			must(t, err)
			sent, err := json.Marshal(body)
			must(t, err)
			const canvasArea = 16 // m²
			got := canvasArea * evaluate[float64](tab{t, ctx}, fmt.Sprintf("(%s)(%s)", drawAlone, sent))
			if math.Abs(got-want) > 0.04*want+0.02 {
				t.Errorf("%s covers %.2f m², want %.2f", shape, got, want)
			}
		}
	})
}
