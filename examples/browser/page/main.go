//go:build js

// Command page is the peer that runs in the browser. It takes a free car, and
// drives it by the keyboard.
//
// The page's query can name another room and player: ?room=wss://HOST/ROOM&name=NAME&token=TOKEN.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"strings"
	"syscall/js"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

func main() {
	if err := play(); err != nil {
		showStatus(err.Error())
	}
	select {} // Callbacks are still registered.
}

func play() error {
	page, err := url.Parse(window.Get("location").Get("href").String())
	if err != nil {
		return err
	}
	roomURL := cmp.Or(page.Query().Get("room"), "ws://"+page.Host+"/yard")
	name := cmp.Or(page.Query().Get("name"), "page-"+strings.ToLower(rand.Text()[:4]))

	showStatus("Joining " + roomURL + "…")
	links, err := mesh.Join(context.Background(), roomURL, mesh.Options{Name: name, Token: page.Query().Get("token")})
	if err != nil {
		return err
	}
	room, err := baton.NewSession(links, baton.Config{})
	if err != nil {
		links.Close()
		return err
	}
	defer room.Close()

	g := &game{room: room, keys: map[string]bool{}}
	frames := g.listen()
	// A hidden tab gets no frames, so a timer stands in. It is not a ticker, because
	// the browser gets to deliver packets only while all goroutines wait.
	for room.Err() == nil {
		select {
		case <-frames:
			g.update()
			g.draw()
		case <-time.After(50 * time.Millisecond):
			g.update()
		}
	}
	return room.Err()
}

// game is shared with the browser's callbacks, which is safe because WebAssembly
// has one thread and none of its methods waits.
type game struct {
	room *baton.Session
	car  *baton.Object // nil while on foot
	keys map[string]bool
	away bool
}

// listen hooks up the browser's events, and returns a channel of its frames.
func (g *game) listen() <-chan struct{} {
	on(window, "keydown", func(event js.Value) { g.keys[event.Get("code").String()] = true })
	on(window, "keyup", func(event js.Value) { delete(g.keys, event.Get("code").String()) })
	on(window, "blur", func(js.Value) { clear(g.keys) })
	on(document, "visibilitychange", func(js.Value) { g.update() }) // while timers are still quick
	window.Set("world", js.FuncOf(func(js.Value, []js.Value) any { return g.describe() }))

	frames := make(chan struct{}, 1)
	var onFrame js.Func
	onFrame = js.FuncOf(func(js.Value, []js.Value) any {
		window.Call("requestAnimationFrame", onFrame)
		select {
		case frames <- struct{}{}:
		default:
		}
		return nil
	})
	window.Call("requestAnimationFrame", onFrame)
	return frames
}

func on(target js.Value, event string, handle func(event js.Value)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	}))
}

func (g *game) update() {
	if hidden := document.Get("hidden").Bool(); hidden != g.away {
		g.away = hidden
		g.room.SetAway(hidden)
	}
	// The seat is lost if the page is frozen, and taken again once it is shown.
	if g.room.Ready() && !g.away && !g.driving() {
		g.findSeat()
	}
	if g.driving() {
		_ = g.room.Drive(g.car.Name(), g.controls()) // They are always in range.
	}
	g.room.Update(time.Now())
}

func (g *game) driving() bool { return g.car != nil && g.car.Mine() && g.car.Held() }

func (g *game) controls() baton.Controls {
	if g.away {
		return baton.Controls{Brake: 1}
	}
	return baton.Controls{
		Throttle: g.pressed("ArrowUp", "KeyW") - g.pressed("ArrowDown", "KeyS"),
		Steer:    g.pressed("ArrowLeft", "KeyA") - g.pressed("ArrowRight", "KeyD"),
		Brake:    g.pressed("Space"),
	}
}

// findSeat takes the last car again, or else any free one.
func (g *game) findSeat() {
	if g.enter(g.car) {
		return
	}
	for object := range g.room.Objects() {
		if g.enter(object) {
			return
		}
	}
}

func (g *game) enter(car *baton.Object) bool {
	if car == nil || car.Body().Vehicle == nil || car.Held() || g.room.Enter(car.Name()) != nil {
		return false
	}
	g.car = car
	return true
}

func (g *game) pressed(codes ...string) float64 {
	for _, code := range codes {
		if g.keys[code] {
			return 1
		}
	}
	return 0
}

// describe is the console's world(): every moving object's owner and state.
func (g *game) describe() js.Value {
	type description struct {
		Owner string
		Held  bool
		baton.State
	}
	world := map[string]description{}
	for object := range g.room.Objects() {
		if !object.Static() {
			world[object.Name()] = description{object.Owner(), object.Held(), object.State()}
		}
	}
	text, err := json.Marshal(world)
	if err != nil {
		return js.ValueOf(err.Error())
	}
	return window.Get("JSON").Call("parse", string(text))
}
