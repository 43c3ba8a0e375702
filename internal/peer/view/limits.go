package view

import (
	"time"

	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

const (
	// maxPages is how many pages may be open. One more is refused.
	maxPages = 8
	// maxRequest is the most bytes in a request. A longer one ends the connection.
	maxRequest = 4 << 10
	// maxScreens is how many peers' screens a page shows.
	maxScreens = 2
	// maxNotices is how many notices wait for a page's next picture. Later ones are dropped.
	maxNotices = 8

	// picturePeriod is the least time between two pictures for one page, each
	// of which borrows the room for a moment.
	picturePeriod = 4 * time.Millisecond
	// samplePeriod is the least time between two points of the charts.
	samplePeriod = 250 * time.Millisecond
	// writeTimeout is how long a page may take to read a picture. It is then
	// disconnected, and connects again when it can.
	writeTimeout = 30 * time.Second
	// headerTimeout is how long a browser may take to send a request's headers.
	headerTimeout = 10 * time.Second

	// maxProbed is how many objects the error is measured on at a time.
	maxProbed = 32
	// probeTimeout is how long a probe waits for the screen to reach its moment.
	probeTimeout = 3 * time.Second
)

var maxImpulse = physics.MaxMass.Mul(physics.MaxSpeed).Float()

// ranges are the limits that a request's tags name.
var ranges = map[string]strictjson.Range{
	"signed":  {Min: -1, Max: 1},
	"share":   {Max: 1},
	"impulse": {Min: -maxImpulse, Max: maxImpulse, Unit: "N·s"},
	"walk":    {Min: -20, Max: 20, Unit: "m/s"},
	"delay":   {Max: 10, Unit: "s"},
	"time":    {Max: 1e9, Unit: "s"},
	"screens": {Max: maxScreens, Unit: "screens"},
	"name":    {Max: scene.MaxName, Unit: "bytes"},
}

// A screen lists maxValues values, each cut to maxValueText characters.
const maxValues, maxValueText = 12, 60
