package view

import (
	"context"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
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

// redPixels counts those in a picture that are red, in sun or shade.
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

		page.press("KeyC")
		until(t, "C changes cars", func() bool { return objectOf(peer, "spare").Held && !objectOf(peer, "car").Held })
		page.press("KeyT")
		page.reload()
		page.awaitText(`[aria-pressed="true"]`, "Follow F")
		page.awaitText(`[aria-pressed="false"]`, "Trails T")
		page.press("KeyX")
		until(t, "X gets out, after a reload too", func() bool { return !objectOf(peer, "spare").Held })
	})
}

func TestInABrowserAPersonWalksAndSeesTheValues(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		world, err := scene.Parse([]byte(`{"values":{"<b>round":2},"bodies":[
			{"box":[4000,1,4000],"pos":[0,-0.51,0],"mass":0},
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
		page.key(input.DispatchKeyEventTypeKeyDown, "KeyA")
		until(t, "it faces the way that it walks", func() bool { return objectOf(peer, "me").Rot.Rotate(geom.Vec3{0, 0, 1})[0] > 0.9 })
		page.key(input.DispatchKeyEventTypeKeyUp, "KeyA")
		page.awaitText(".tags bdi", "red (you)")
		if got := redPixels(page.screenshot("walking"), image.Rect(400, 150, 500, 320)); got < 300 {
			t.Errorf("the followed character has %d pixels of its owner's colour", got)
		}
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
		page.await(`/^red: direct, [1-9]\d\d+ ms/.test(document.querySelector(".screen:last-child .network canvas").title)`)
		page.doubleClick(right+".cut", `document.querySelector(".screen:last-child .cut").textContent === "Reconnect"`)
		page.screenshot("demo")
		if !blue.Link.IsCut() || d.Member("red").Link.IsCut() {
			t.Error("the wrong peer is cut off")
		}
		page.doubleClick(`[data-command="add"]`, "true")
		page.awaitText(".legend .name", "green")
		page.doubleClick(right+".kill", `document.querySelector(".screen:last-child select").value === "green"`)
		page.click(right+"[name=delay]", 0.5) // Requests are carried out in order.
		until(t, "green lives, behind a bad link", func() bool { green := d.Member("green"); return green != nil && green.Link.Conditions().Delay > 0 })
		if d.Member("blue") != nil || len(d.Members()) != 2 {
			t.Errorf("%d peers live, want red and green", len(d.Members()))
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
		clock := page.text("#clock")
		page.reload()
		if page.text("#clock") != clock || page.text("#play") != "Play" {
			t.Errorf("it was paused at %s, and after a reload offers %s at %s", clock, page.text("#play"), page.text("#clock"))
		}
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
