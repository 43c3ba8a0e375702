package view

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// tab is a view's page in Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open uses a small window, because every pixel is drawn in software.
func open(ctx context.Context, t *testing.T, s *Server) tab {
	t.Helper()
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(900, 560), chromedp.Navigate(s.URL())))
	return tab{t, ctx}.drawn()
}

func (p tab) reload() {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, chromedp.Reload()))
	p.drawn()
}

// resize gives the window a size, and a touch screen if it is a phone's.
func (p tab) resize(width, height int64) {
	p.t.Helper()
	var options []chromedp.EmulateViewportOption
	if min(width, height) < 500 {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	must(p.t, chromedp.Do(p.ctx, chromedp.EmulateViewport(width, height, options...)))
	p.drawn()
}

func (p tab) drawn() tab {
	p.t.Helper()
	p.await(`document.querySelector(".legend li") !== null`)
	// Its first picture has come, and the next frame draws it.
	evaluate[bool](p, `new Promise((resolve) => requestAnimationFrame(() => resolve(true)))`)
	return p
}

func evaluate[T any](page tab, script string) T {
	page.t.Helper()
	value, err := chromedp.Run(page.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(page.t, err)
	return value
}

// await waits until a condition holds, and fails if the page reports that it has stopped.
func (p tab) await(condition string) {
	p.t.Helper()
	until(p.t, condition, func() bool {
		if status := p.text("#status"); status != "" && status != "Connecting…" {
			p.t.Fatal(status)
		}
		return evaluate[bool](p, condition)
	})
}

func (p tab) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, fmt.Sprintf(`document.querySelector(%q)?.textContent ?? ""`, selector))
}

func (p tab) awaitText(selector, text string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((e) => e.textContent === %q)`, selector, text))
}

// spot returns the pixel that lies at shares of an element's width and height.
func (p tab) spot(selector string, across, down float64) (x, y float64) {
	p.t.Helper()
	p.await(`!document.body.classList.contains("is-settling")`)
	box := evaluate[struct{ X, Y, Width, Height float64 }](p, fmt.Sprintf(
		`((e) => (e.scrollIntoView({ block: "nearest" }), e.getBoundingClientRect().toJSON()))(document.querySelector(%q))`, selector))
	return box.X + box.Width*across, box.Y + box.Height*down
}

func (p tab) click(selector string, across float64) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, chromedp.MouseClickXY(p.spot(selector, across, 0.5))))
}

// doubleClick lets the page answer the first click before it makes the second.
func (p tab) doubleClick(selector, answered string) {
	p.t.Helper()
	x, y := p.spot(selector, 0.5, 0.5)
	must(p.t, chromedp.Do(p.ctx, chromedp.MouseClickXY(x, y)))
	p.await(answered)
	must(p.t, chromedp.Do(p.ctx, chromedp.MouseClickXY(x, y, chromedp.ClickCount(2))))
}

// finger returns a touch at a spot.
func (p tab) finger(id float64, selector string, across, down float64) *input.TouchPoint {
	p.t.Helper()
	x, y := p.spot(selector, across, down)
	return &input.TouchPoint{ID: &id, X: x, Y: y}
}

func (p tab) touch(kind input.DispatchTouchEventType, fingers ...*input.TouchPoint) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, fingers...)})
	must(p.t, err)
}

func (p tab) drag(fromX, fromY, toX, toY float64) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx,
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, fromX, fromY, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, toX, toY, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, toX, toY, chromedp.ButtonLeft, chromedp.ClickCount(1)),
	))
}

func (p tab) key(kind input.DispatchKeyEventType, code string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	must(p.t, err)
}

func (p tab) press(code string) {
	p.t.Helper()
	p.key(input.DispatchKeyEventTypeKeyDown, code)
	p.key(input.DispatchKeyEventTypeKeyUp, code)
}

// screenshot also saves the picture in the directory that BATON_SCREENSHOTS names.
func (p tab) screenshot(name string) image.Image {
	p.t.Helper()
	data, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	must(p.t, err)
	if dir := os.Getenv("BATON_SCREENSHOTS"); dir != "" {
		must(p.t, os.WriteFile(filepath.Join(dir, name+".png"), data, 0o644))
	}
	picture, err := png.Decode(bytes.NewReader(data))
	must(p.t, err)
	return picture
}
