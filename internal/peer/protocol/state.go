package protocol

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
)

// State is the room as one peer has it at one tick.
type State struct {
	// Time is the tick's, and Clock the room clock when the state was read.
	Time, Clock  time.Duration
	Peers, Hosts []string
	Objects      []Object
	// Values are the room's, and Players has those of each peer that has any.
	// The input modes have neither.
	Values  Values
	Players map[string]Values
}

// Values are JSON values by key.
type Values = map[string]json.RawMessage

// Object is one object's logic state, and what a game would draw.
type Object struct {
	Name, Owner  string
	Held, Asleep bool
	Word         uint16
	Data         string
	geom.Motion
	Shown geom.Pose
	// ShownTime is the moment that Shown depicts.
	ShownTime time.Duration
	// Stale means that it lies outside this peer's area of interest.
	Stale bool
	// Grounded and Crouched count only for a Character.
	Character, Grounded, Crouched bool
	// Parent names what it is attached to, and Seat counts only if it is Seated there.
	Parent string
	Seated bool
	Seat   int
}

// JSON returns the state event's line.
func (s *State) JSON() []byte { return s.appendRest(appendClock(nil, s.Clock)) }

// appendClock starts a state's line. The clock comes first so that it can be
// read last, just before the line is written.
func appendClock(b []byte, clock time.Duration) []byte {
	return appendNumber(append(b, `{"event":"state","clock":`...), clock.Seconds())
}

// appendRest is written by hand, because watch runs it for every object at every tick.
func (s *State) appendRest(b []byte) []byte {
	b = appendNumber(append(b, `,"time":`...), s.Time.Seconds())
	b = appendList(append(b, `,"peers":`...), s.Peers, strictjson.AppendText)
	b = appendList(append(b, `,"hosts":`...), s.Hosts, strictjson.AppendText)
	if s.Values != nil {
		b = appendValues(append(b, `,"values":`...), s.Values)
	}
	if len(s.Players) > 0 {
		b = appendMap(append(b, `,"players":`...), s.Players, appendValues)
	}
	b = appendList(append(b, `,"objects":`...), s.Objects, appendObject)
	return append(b, "}\n"...)
}

func appendObject(b []byte, o Object) []byte {
	b = strictjson.AppendText(append(b, `{"name":`...), o.Name)
	b = strictjson.AppendText(append(b, `,"owner":`...), o.Owner)
	b = strconv.AppendBool(append(b, `,"held":`...), o.Held)
	b = strconv.AppendBool(append(b, `,"asleep":`...), o.Asleep)
	b = strconv.AppendUint(append(b, `,"state":`...), uint64(o.Word), 10)
	if o.Data != "" {
		b = strictjson.AppendText(append(b, `,"data":`...), o.Data)
	}
	if o.Character {
		b = strconv.AppendBool(append(b, `,"grounded":`...), o.Grounded)
	}
	if o.Parent != "" {
		b = strictjson.AppendText(append(b, `,"parent":`...), o.Parent)
	}
	if o.Seated {
		b = strconv.AppendInt(append(b, `,"seat":`...), int64(o.Seat), 10)
	}
	b = appendPose(b, o.Pose())
	b = appendNumbers(append(b, `,"vel":`...), o.Vel[:])
	b = appendNumbers(append(b, `,"spin":`...), o.Spin[:])
	b = appendNumber(append(b, `,"shown":{"time":`...), o.ShownTime.Seconds())
	return append(appendPose(b, o.Shown), "}}"...)
}

func appendPose(b []byte, pose geom.Pose) []byte {
	b = appendNumbers(append(b, `,"pos":`...), pose.Pos[:])
	return appendNumbers(append(b, `,"rot":`...), pose.Rot[:])
}

func appendNumbers(b []byte, numbers []float64) []byte { return appendList(b, numbers, appendNumber) }

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, item)
	}
	return append(b, ']')
}

func appendValues(b []byte, values Values) []byte {
	return appendMap(b, values, func(b []byte, value json.RawMessage) []byte { return append(b, value...) })
}

func appendMap[T any](b []byte, items map[string]T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(items)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(append(strictjson.AppendText(b, key), ':'), items[key])
	}
	return append(b, '}')
}

// appendNumber rounds to six decimals, and leaves out trailing zeros.
func appendNumber(b []byte, n float64) []byte {
	const million = 1_000_000
	if math.IsNaN(n) || math.Abs(n) > 1e12 {
		return append(b, "null"...)
	}
	millionths := int64(math.Round(n * million))
	if millionths < 0 {
		b, millionths = append(b, '-'), -millionths
	}
	b = strconv.AppendInt(b, millionths/million, 10)
	fraction := millionths % million
	if fraction == 0 {
		return b
	}
	// The leading 1 keeps the zeros after it, and then becomes the point.
	point := len(b)
	b = strconv.AppendInt(b, million+fraction, 10)
	b[point] = '.'
	for b[len(b)-1] == '0' {
		b = b[:len(b)-1]
	}
	return b
}
