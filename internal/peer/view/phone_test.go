package view

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/simtest/browsertest"
)

// layoutFaults lists what a person could not see or use.
const layoutFaults = `(() => {
	const faults = [], box = (e) => e.getBoundingClientRect();
	const all = (selector, within = document) => [...within.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const shared = (a, b) => Math.max(Math.min(a.right, b.right) - Math.max(a.left, b.left), 0) * Math.max(Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top), 0);
	const area = (e) => box(e).width * box(e).height;
	if (document.documentElement.scrollWidth > %d) faults.push("the page is wider than the window");
	for (const screen of all(".screen")) {
		const picture = screen.querySelector(".picture");
		const covered = all(".card", screen).reduce((sum, card) => sum + shared(box(card), box(picture)), 0);
		if (box(picture).height < 250 || covered > area(picture) / 4) faults.push("a picture is small or covered");
		for (const e of all("figure, button, input, .card", screen)) {
			if (shared(box(e), box(screen)) < 0.99 * area(e)) faults.push(e.outerHTML + " is cut off");
		}
		if (all("figure canvas", screen).filter((chart) => box(chart).height >= 24).length !== 5) faults.push("a chart is missing");
	}
	for (const slider of all("input")) if (box(slider).width < 96) faults.push(slider.outerHTML + " is short");
	return faults;
})()`

func TestInABrowserThePageFitsEveryWindow(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		page := open(ctx, t, serve(t, Demo(startDemo(t, demo.Options{Peers: 3, Scene: smallWorld(), CellSize: 32, Wait: true}))))
		page.await(`document.querySelectorAll("figure").length === 10`)
		for _, size := range [][2]int64{{1100, 700}, {390, 720}, {375, 600}, {720, 390}} {
			page.resize(size[0], size[1])
			page.screenshot(fmt.Sprintf("%dx%d", size[0], size[1]))
			if faults := evaluate[[]string](page, fmt.Sprintf(layoutFaults, size[0])); len(faults) > 0 {
				t.Errorf("at %v: %q", size, faults)
			}
		}
	})
}

func TestInABrowserAPersonPlaysByTouch(t *testing.T) {
	browsertest.Run(t, func(ctx context.Context) {
		const down, move, up = input.DispatchTouchEventTypeTouchStart, input.DispatchTouchEventTypeTouchMove, input.DispatchTouchEventTypeTouchEnd
		peer, _ := join(t, "red", smallWorld(), headless.Options{})
		page := open(ctx, t, serve(t, Peer(peer)))
		page.resize(375, 600)

		thumb := page.finger(1, ".stick", 0.5, 0.1)
		page.touch(down, page.finger(1, ".stick", 0.5, 0.5))
		page.touch(move, thumb)
		until(t, "the stick drives a car", func() bool { return objectOf(peer, "car").Vel[2] > 3 })
		page.screenshot("touch")
		page.touch(down, thumb, page.finger(2, `.pad [data-command="changeCar"]`, 0.5, 0.5))
		until(t, "a second finger changes cars", func() bool { return objectOf(peer, "spare").Vel[2] > 3 })
		page.touch(up)
		page.touch(down, page.finger(1, ".brake", 0.5, 0.5))
		until(t, "the brake stops it", func() bool { return objectOf(peer, "spare").Vel.Len() < 0.1 })
		page.touch(up)

		// The page saves its camera as it goes.
		const chaseRange = `(dispatchEvent(new Event("pagehide")), JSON.parse(sessionStorage[location.hash.slice(1)]).camera.chase.range)`
		before := evaluate[float64](page, chaseRange)
		page.touch(down, page.finger(1, ".scene", 0.4, 0.3), page.finger(2, ".scene", 0.6, 0.3))
		page.touch(move, page.finger(1, ".scene", 0.3, 0.3), page.finger(2, ".scene", 0.7, 0.3))
		page.await(fmt.Sprintf(`Math.abs(%s / %v - 0.5) < 0.05`, chaseRange, before))
		page.touch(up)

		page.touch(down, page.finger(1, `.pad [data-command="leave"]`, 0.5, 0.5))
		until(t, "Out gets out", func() bool { return !objectOf(peer, "spare").Held })
	})
}
