package view

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/simtest/browsertest"
	"github.com/baton/baton/scene"
)

// blank opens a tab that can import the page's modules, and runs none by itself.
func blank(ctx context.Context, t *testing.T) tab {
	t.Helper()
	must(t, chromedp.Do(ctx, chromedp.Navigate(strings.Split(serve(t, nil).URL(), "#")[0]+"style.css")))
	return tab{t, ctx}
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
		page := blank(ctx, t)
		for shape, want := range map[string]float64{ // m², seen along z
			`"box":[3,1,2]`: 3,
			`"box":[3,1,2],"rot":[0,0.7071,0,0.7071],"sensor":true`: 2,
			`"sphere":1.5`:                        math.Pi * 2.25,
			`"capsule":{"radius":0.5,"length":2}`: 2 + math.Pi/4,
			`"hull":[[-1,-1,-1],[0,-1,-1],[1,-1,-1],[1,1,-1],[0,0,-1],[-1,1,-1],[-1,1,-1],[0,0,0],[0,0,1]]`: 4,
			`"mesh":{"vertices":[[0,0,0],[2,0,0],[0,2,0],[-2,0,0]],"triangles":[[0,1,2],[0,3,2]]},"mass":0`: 4,
			`"box":[1,1,1],"shapes":[{"box":[1,1,2],"pos":[0,1.2,0],"rot":[0,0.7071,0,0.7071]}]`:            3,
			`"point":true`: 0.08,
			`"height_field":{"cell":[2,1],"heights":[[0,0],[1,2]]},"mass":0`: 3,
		} {
			body, err := scene.ParseBody([]byte(`{"name":"it",` + shape + `}`))
			must(t, err)
			sent, err := json.Marshal(body)
			must(t, err)
			const canvasArea = 16 // m²
			got := canvasArea * evaluate[float64](page, fmt.Sprintf("(%s)(%s)", drawAlone, sent))
			if math.Abs(got-want) > 0.04*want+0.02 {
				t.Errorf("%s covers %.2f m², want %.2f", shape, got, want)
			}
		}
	})
}

func TestInABrowserAnOwnerHasOneColourOnEveryPage(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		page := blank(ctx, t)
		// The query gives each call a module of its own, as on another peer's page.
		colours := func(self string, rosters ...[]string) map[string]string {
			text, err := json.Marshal(rosters)
			must(t, err)
			return evaluate[map[string]string](page, fmt.Sprintf(`import("./colours.js?%s").then(({ shareColours, colourOf }) => {
				const rosters = %s;
				rosters.forEach(shareColours);
				return Object.fromEntries(rosters.at(-1).map((peer) => [peer, colourOf(peer).css]));
			})`, self, text))
		}
		room := strings.Fields("ann bob cy dee eve fay gus hal ida jo kim lee max ned red blue")
		reversed := slices.Clone(room)
		slices.Reverse(reversed)
		first, late := colours("ann", []string{"ann"}, []string{"ann", "gone"}, room), colours("blue", reversed)
		if !maps.Equal(first, late) || len(slices.Compact(slices.Sorted(maps.Values(first)))) != len(room) || first["red"] != "#f2493f" {
			t.Errorf("the first peer has %v, and the last %v", first, late)
		}
	})
}

// drawLinks draws a map, and returns its text, the squares drawn for hubs, and the
// strokes for links and round hosts.
const drawLinks = `import("./network.js").then(({ drawNetwork }) => {
	const canvas = document.body.appendChild(document.createElement("canvas"));
	const pen = canvas.getContext("2d"), counts = { squares: 0, strokes: 0 };
	const { roundRect, stroke } = pen;
	pen.roundRect = (...shape) => { counts.squares += shape[4] < shape[2] / 2; roundRect.apply(pen, shape); };
	pen.stroke = () => { counts.strokes++; stroke.call(pen); };
	const link = (peer, path, via = "") => ({ peer, path, via, roundTrip: 0.04, loss: 0.01 });
	const links = [link("hub", "direct"), link("far", "relay", "hub"), link("walled", "turn"), link("lost", "none")];
	drawNetwork(canvas, "me", { links, hubs: ["hub"] }, ["me", "far"]);
	return canvas.title + "\n" + JSON.stringify(counts);
})`

func TestInABrowserTheMapShowsEveryKindOfLink(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		const want = `hub: direct, 40 ms, 1 % lost
far: through hub, 40 ms, 1 % lost
walled: through TURN, 40 ms, 1 % lost
lost: out of reach
{"squares":1,"strokes":6}`
		if got := evaluate[string](blank(ctx, t), drawLinks); got != want {
			t.Errorf("got\n%s", got)
		}
	})
}
