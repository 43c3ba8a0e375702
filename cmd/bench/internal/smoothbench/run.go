// Package smoothbench compares Baton's smoothing with the usual method, a
// buffer that interpolates linearly and holds the last position when it runs
// dry. Both watch the same packets, sent through a simulated bad link.
package smoothbench

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

// The test's schedule, in frames.
const (
	frameRate     = 60
	snapshotEvery = 3
	delayFrames   = 6
	warmUpFrames  = 1 * frameRate
	testFrames    = 12 * frameRate
	totalFrames   = warmUpFrames + testFrames
	outageFrames  = frameRate / 2

	frameTime = time.Second / frameRate
)

var badLink = netsim.Conditions{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}

// Run is one course as it was, and as each method showed it, frame by frame.
type Run struct {
	Course                  Course
	Truth, Reference, Baton []geom.Vec3
	// The link was cut at frame Cut and mended at Mended. The first snapshot
	// sent after that was there to be shown at Resumed.
	Cut, Mended, Resumed int
}

type snapshot struct {
	Frame  int32
	Motion geom.Motion
}

// Watch streams a course through the bad link. The seed decides the loss, the
// jitter, and when in the middle four seconds the outage comes.
func Watch(course Course, seed uint64) (Run, error) {
	network := netsim.New(seed)
	owner, onlooker := network.Join("owner"), network.Join("onlooker")
	network.Advance(time.Second)
	network.SetConditions(badLink)

	const stride = 149 // spreads consecutive seeds over the span
	run := Run{Course: course, Cut: 4*frameRate + int(seed*stride%(4*frameRate))}
	run.Mended = run.Cut + outageFrames
	var reference linearBuffer
	track := jitter.Track{Body: course.body}
	track.Follow(0, jitter.NewPinnedPlayout(delayFrames*frameTime))

	for frame, motion := range course.frames {
		now, counted := time.Duration(frame)*frameTime, frame-warmUpFrames
		switch counted {
		case run.Cut:
			network.Cut("owner", "onlooker")
		case run.Mended:
			network.HealAll()
		}
		if frame%snapshotEvery == 0 {
			datagram, err := binary.Append(nil, binary.LittleEndian, snapshot{int32(frame), quantise(motion)})
			if err != nil {
				return Run{}, fmt.Errorf("encode a snapshot: %w", err)
			}
			owner.Send(onlooker.Self(), datagram)
		}
		arrived, err := receive(onlooker)
		if err != nil {
			return Run{}, err
		}
		for _, s := range arrived {
			reference.add(s)
			track.Add(now, jitter.Sample{Time: time.Duration(s.Frame) * frameTime, Motion: s.Motion})
			if run.Resumed == 0 && int(s.Frame)-warmUpFrames >= run.Mended {
				run.Resumed = counted
			}
		}
		if pose, _ := track.Shown(now); counted >= 0 {
			run.Truth = append(run.Truth, course.frames[frame-delayFrames].Pos)
			run.Reference = append(run.Reference, reference.at(int32(frame-delayFrames)))
			run.Baton = append(run.Baton, pose.Pos)
		}
		network.Advance(frameTime)
	}
	return run, nil
}

func receive(from transport.Transport) ([]snapshot, error) {
	var arrived []snapshot
	for event, ok := from.Poll(); ok; event, ok = from.Poll() {
		if event.Kind != transport.Received {
			continue
		}
		var s snapshot
		if _, err := binary.Decode(event.Data, binary.LittleEndian, &s); err != nil {
			return nil, fmt.Errorf("decode a snapshot: %w", err)
		}
		arrived = append(arrived, s)
	}
	return arrived, nil
}

// quantise rounds a motion as a session's snapshots do.
func quantise(m geom.Motion) geom.Motion {
	format := compress.DefaultFormat()
	rounded, _ := format.Quantise(m)
	return format.Restore(rounded)
}

// linearBuffer is the reference method. It holds snapshots in order.
type linearBuffer []snapshot

func (b linearBuffer) search(frame int32) int {
	i, _ := slices.BinarySearchFunc(b, frame, func(s snapshot, frame int32) int { return cmp.Compare(s.Frame, frame) })
	return i
}

func (b *linearBuffer) add(s snapshot) { *b = slices.Insert(*b, b.search(s.Frame), s) }

func (b linearBuffer) at(frame int32) geom.Vec3 {
	switch i := b.search(frame); {
	case len(b) == 0:
		return geom.Vec3{}
	case i == 0 || i == len(b):
		return b[min(i, len(b)-1)].Motion.Pos
	default:
		from, to := b[i-1], b[i]
		return from.Motion.Pos.Lerp(to.Motion.Pos, float64(frame-from.Frame)/float64(to.Frame-from.Frame))
	}
}
