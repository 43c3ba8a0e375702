//go:build !js

package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/browsertest"
)

// patience is how long any one step may take, on a loaded machine.
const patience = time.Minute

type object struct {
	Owner string
	Held  bool
	baton.State
}

type world map[string]object

func (w world) looseWith(peer string) (names []string) {
	for name, o := range w {
		if o.Owner == peer && !o.Held {
			names = append(names, name)
		}
	}
	return names
}

// native is a native peer that runs on a goroutine of its own.
type native struct {
	mu   sync.Mutex
	room *baton.Session
}

func (n *native) run(ctx context.Context) {
	defer n.room.Close()
	for ctx.Err() == nil {
		n.mu.Lock()
		n.room.Update(time.Now())
		next := n.room.NextTick()
		n.mu.Unlock()
		time.Sleep(time.Until(next))
	}
}

func (n *native) world() world {
	n.mu.Lock()
	defer n.mu.Unlock()
	w := world{}
	for o := range n.room.Objects() {
		if !o.Static() {
			w[o.Name()] = object{o.Owner(), o.Held(), o.State()}
		}
	}
	return w
}

func (n *native) push(name string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.room.Impulse(name, baton.Vec3{0, 0, 4 * n.room.Object(name).Body().Mass})
}

func (n *native) hosts() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.room.Hosts()
}

func (n *native) peers() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.room.Peers()
}

// tab is the page in Chromium.
type tab struct {
	*testing.T
	ctx context.Context
}

func (t tab) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t tab) world() world {
	return evaluate[world](t, `window.world?.() ?? {}`)
}

func evaluate[T any](t tab, script string) T {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	if err != nil {
		t.Fatalf("the page did not answer %s: %v", script, err)
	}
	return value
}

func (t tab) key(kind input.DispatchKeyEventType, code string) {
	_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	t.must(err)
}

// hide minimises or restores the window, which hides the tab as it does for a player.
func (t tab) hide(hidden bool) {
	window, err := chromedp.Call(t.ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	t.must(err)
	bounds := &browser.Bounds{WindowState: browser.WindowStateNormal}
	if hidden {
		bounds.WindowState = browser.WindowStateMinimized
	}
	_, err = chromedp.Call(t.ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: bounds})
	t.must(err)
	t.until(fmt.Sprint("document.hidden is ", hidden), func() any {
		is := evaluate[bool](t, `document.hidden`)
		return unless(is == hidden, is)
	})
}

// freeze stops or restarts all of the page's code, as a phone does to a tab in the background.
func (t tab) freeze(frozen bool) {
	state := cdppage.SetWebLifecycleStateStateActive
	if frozen {
		state = cdppage.SetWebLifecycleStateStateFrozen
	}
	_, err := chromedp.Call(t.ctx, cdppage.SetWebLifecycleState, cdppage.SetWebLifecycleStateParams{State: state})
	t.must(err)
}

// until waits for an obstacle to be nil.
func (t tab) until(what string, obstacle func() any) {
	t.Helper()
	start := time.Now()
	for why := obstacle(); why != nil; why = obstacle() {
		if time.Since(start) > patience {
			t.Fatalf("never happened: %s (%+v); the page says %q", what, why, evaluate[string](t, `document.body.innerText`))
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Logf("after %v: %s", time.Since(start).Round(time.Millisecond), what)
}

func unless(ok bool, why any) any {
	if ok {
		return nil
	}
	return why
}

func (t tab) agreeWith(natives []*native) {
	t.Helper()
	t.until("all have one resting world", func() any {
		page := t.world()
		for _, n := range natives {
			for name, want := range n.world() {
				got := page[name]
				if got.Owner != want.Owner || want.Vel.Len() > 0.02 ||
					got.Pos.Dist(want.Pos) > 0.004 || got.Rot.Angle(want.Rot) > 0.6*math.Pi/180 {
					return fmt.Sprintf("%s is %+v on the page, and %+v natively", name, got, want)
				}
			}
		}
		return nil
	})
}

func TestPagePlaysWithNativePeers(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		page := tab{t, ctx}
		address, stop, err := serve(ctx, 0)
		page.must(err)
		defer stop()

		var running sync.WaitGroup
		defer running.Wait()
		playing, quit := context.WithCancel(ctx)
		defer quit()
		var natives []*native
		for _, name := range []string{"red", "blue"} {
			room, err := joinNatively(ctx, address, name)
			page.must(err)
			n := &native{room: room}
			natives = append(natives, n)
			running.Go(func() { n.run(playing) })
		}
		red := natives[0]

		page.must(chromedp.Do(ctx, chromedp.Navigate("http://"+address+"/?name=page")))
		driveIntoTheCrates(page, red)
		page.agreeWith(natives)
		hideAndReturn(page, red)
		page.agreeWith(natives)
		freezeAndReturn(page, red)
		page.agreeWith(natives)
		visitFromAnotherWindow(page, address, natives)
	})
}

func driveIntoTheCrates(page tab, red *native) {
	page.until("the page has a car", func() any {
		car := red.world()["car0"]
		return unless(car.Owner == "page" && car.Held, car)
	})
	page.key(input.DispatchKeyEventTypeKeyDown, "ArrowUp")
	page.until("it has driven into the crates", func() any {
		w := red.world()
		return unless(w["car0"].Pos[2] > 13 && w["crate2"].Pos[2] > 13, w["car0"])
	})
	page.key(input.DispatchKeyEventTypeKeyUp, "ArrowUp")
	page.key(input.DispatchKeyEventTypeKeyDown, "Space")
}

func hideAndReturn(page tab, red *native) {
	var loose []string
	page.until("the page hosts loose objects", func() any {
		loose = red.world().looseWith("page")
		return unless(len(loose) > 0, red.hosts())
	})
	page.hide(true)
	page.until("it has handed them over", func() any {
		kept := red.world().looseWith("page")
		return unless(len(kept) == 0 && !slices.Contains(red.hosts(), "page"), kept)
	})
	moveWhileAway(page, red, slices.Max(loose), func() { page.hide(false) })
}

func freezeAndReturn(page tab, red *native) {
	page.hide(true)
	page.freeze(true)
	page.until("the frozen page has left, and its car is with a host", func() any {
		car := red.world()["car0"]
		return unless(!slices.Contains(red.peers(), "page") && car.Owner != "page", car)
	})
	moveWhileAway(page, red, "car0", func() {
		page.freeze(false)
		page.hide(false)
	})
}

// moveWhileAway checks that the page, once it is back, accepts what happened without it.
func moveWhileAway(page tab, red *native, name string, comeBack func()) {
	before := red.world()[name].Pos
	page.must(red.push(name))
	var after baton.Vec3
	page.until("a native peer has moved "+name, func() any {
		o := red.world()[name]
		after = o.Pos
		return unless(o.Vel.Len() < 0.001 && after.Dist(before) > 0.5, o)
	})

	comeBack()
	page.until("the page drives and hosts again", func() any {
		car := red.world()["car0"]
		return unless(car.Owner == "page" && car.Held && slices.Contains(red.hosts(), "page"), car)
	})
	if moved := red.world()[name].Pos.Dist(after); moved > 0.05 {
		page.Errorf("the page dragged %s back by %.3f m", name, moved)
	}
}

func visitFromAnotherWindow(page tab, address string, natives []*native) {
	window, err := chromedp.Call(page.ctx, target.CreateTarget, target.CreateTargetParams{
		URL: "http://" + address + "/?name=visitor", NewWindow: new(true),
	})
	page.must(err)
	ctx, closeWindow := chromedp.NewContext(page.ctx, chromedp.WithTargetID(window.TargetID))
	defer closeWindow()
	visitor := tab{page.T, ctx}
	visitor.must(chromedp.Do(ctx))
	page.until("each page sees the other in a car", func() any {
		there, here := visitor.world()["car0"], page.world()["car1"]
		return unless(there.Owner == "page" && here.Owner == "visitor" && here.Held, []object{there, here})
	})
	visitor.agreeWith(natives)

	closeWindow()
	page.until("the closed window has left", func() any {
		return unless(!slices.Contains(natives[0].peers(), "visitor"), natives[0].peers())
	})
	page.agreeWith(natives)
}
