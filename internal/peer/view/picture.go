package view

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
)

// picture is the answer to a look. page/wire.js reads it. Times are in seconds.
type picture struct {
	// Kind is "peer", "demo" or "recording".
	Kind string `json:"kind"`
	// Members are the peers of this process, whose screens can be shown.
	Members []member  `json:"members,omitempty"`
	Screens []*screen `json:"screens,omitempty"`
	// Span is the first and last time of a recording.
	Span    *[2]float64 `json:"span,omitempty"`
	Notices []string    `json:"notices,omitempty"`
}

type member struct {
	Name string `json:"name"`
	impairment
	Cut bool `json:"cut"`
}

// screen is the world as one peer has it.
type screen struct {
	Peer string `json:"peer"`
	// Time is the latest tick's, Clock the room's now, and Tick the time between ticks.
	Time     float64  `json:"time"`
	Clock    float64  `json:"clock"`
	Tick     float64  `json:"tick"`
	CellSize float64  `json:"cellSize"`
	Peers    []string `json:"peers,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
	// Owners are the names that poses refer to by place.
	Owners []string `json:"owners,omitempty"`
	// Cast is there when the bodies have changed since this page's last picture.
	Cast *castChange `json:"cast,omitempty"`
	// Sample and Network come a few times a second.
	Sample  *sample  `json:"sample,omitempty"`
	Network *network `json:"network,omitempty"`
	// Values are the first few of the room's and the players', each as a label and its JSON.
	Values [][2]string `json:"values,omitempty"`
	// Moving counts the objects in poses.
	Moving int `json:"moving"`

	poses []byte
}

// The flags of a pose.
const (
	flagHeld = 1 << iota
	flagAsleep
	flagStale
	flagCrouched
)

// poseSize is the bytes of one object: float32s for the shown pose, the logic
// pose, the owner's place and the flags.
const poseSize = 16 * 4

func newScreen(peer string, state *protocol.State) *screen {
	s := &screen{
		Peer: peer, Time: state.Time.Seconds(), Clock: state.Clock.Seconds(), Peers: state.Peers, Hosts: state.Hosts,
		Moving: len(state.Objects), poses: make([]byte, 0, len(state.Objects)*poseSize),
	}
	s.addValues("", state.Values)
	for _, player := range state.Peers {
		s.addValues(player+": ", state.Players[player])
	}
	places := make(map[string]int)
	for i := range state.Objects {
		o := &state.Objects[i]
		place, known := places[o.Owner]
		if !known {
			place, places[o.Owner], s.Owners = len(s.Owners), len(s.Owners), append(s.Owners, o.Owner)
		}
		s.addPose(o.Shown)
		s.addPose(o.Pose())
		s.add(float64(place), flag(o.Held, flagHeld)+flag(o.Asleep, flagAsleep)+flag(o.Stale, flagStale)+flag(o.Crouched, flagCrouched))
	}
	return s
}

func (s *screen) addValues(prefix string, values protocol.Values) {
	if len(s.Values) == maxValues {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(values))[:min(len(values), maxValues-len(s.Values))] {
		s.Values = append(s.Values, [2]string{prefix + key, fmt.Sprintf("%.*s", maxValueText, values[key])})
	}
}

func (s *screen) addPose(pose geom.Pose) {
	s.add(pose.Pos[:]...)
	s.add(pose.Rot[:]...)
}

func (s *screen) add(numbers ...float64) {
	for _, n := range numbers {
		s.poses = binary.LittleEndian.AppendUint32(s.poses, math.Float32bits(float32(n)))
	}
}

func flag(is bool, value float64) float64 {
	if is {
		return value
	}
	return 0
}

// encode returns the length of the JSON, the JSON padded to whole words, and
// then each screen's poses.
func (p picture) encode() ([]byte, error) {
	text, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	text = append(text, "   "[:-len(text)&3]...)
	message := append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)
	for _, s := range p.Screens {
		message = append(message, s.poses...)
	}
	return message, nil
}
