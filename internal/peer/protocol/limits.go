package protocol

import (
	"math"
	"time"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// maxLine is the longest op in bytes. A longer one is skipped, with one error.
const maxLine = 1 << 20

// A reader that falls behind never holds up the room. As its unread bytes pass
// these marks, it loses first what is cheapest to lose.
const (
	// skipWatchAt: watched states are skipped, since the next one replaces them.
	skipWatchAt = 1 << 20
	// pauseOpsAt: no more ops are read, so that no answer is lost.
	pauseOpsAt = 8 << 20
	// dropEventsAt: events are dropped, and an error says how many.
	dropEventsAt = 16 << 20
	// lineCost is what a waiting line takes beyond its bytes.
	lineCost = 64
)

// A closing client gives up on a reader that has not taken writeSize bytes in stallTimeout.
const (
	writeSize    = 16 << 10
	stallTimeout = 10 * time.Second
)

// ranges are the limits that the ops' tags name.
var ranges = map[string]strictjson.Range{
	"signed":   {Min: -1, Max: 1},
	"share":    {Max: 1},
	"position": within(physics.MaxPosition, "m"),
	"rotation": {Min: -2, Max: 2},
	"speed":    within(physics.MaxSpeed, "m/s"),
	"spin":     within(physics.MaxSpin, "rad/s"),
	"impulse":  within(physics.MaxMass.Mul(physics.MaxSpeed), "N·s"),
	"word":     {Max: math.MaxUint16},
	"hz":       {Min: 0.001, Max: 1000, Unit: "Hz", OrZero: true},
	"walk":     {Min: -250, Max: 250},
	"jump":     {Max: 250, Unit: "m/s"},
	"time":     {Max: 1e9, Unit: "s"},
	"timeout":  {Min: 0.001, Max: 60, Unit: "s"},
	"data":     {Max: scene.MaxData, Unit: "bytes"},
	"name":     {Min: 1, Max: scene.MaxName, Unit: "bytes"},
}

func within(limit fixed.Num, unit string) strictjson.Range {
	return strictjson.Range{Min: -limit.Float(), Max: limit.Float(), Unit: unit}
}
