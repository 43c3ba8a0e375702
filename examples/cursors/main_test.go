package main

import (
	"math"
	"strconv"
	"testing"

	"github.com/baton/baton/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestACursorIsSeenOnItsCircleUntilItsPlayerGoes(t *testing.T) {
	room := exampletest.Room(t)
	red := exampletest.Run(t, room, "red")
	red.Expect(`red is at`)
	blue := exampletest.Run(t, room, "blue")
	for radius := 0.0; math.Abs(radius-1) > 0.02; {
		seen := blue.Expect(`red is at (\S+) (\S+) on lap ([2-9]|\d\d)`)
		x, _ := strconv.ParseFloat(seen[1], 64)
		y, _ := strconv.ParseFloat(seen[2], 64)
		radius = math.Hypot(x, y)
	}
	red.Kill()
	blue.Expect(`red is gone`)
}
