package compress

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
)

var recording = flag.Bool("record", false, "write the golden streams of a new WireVersion")

// A golden stream is lines that act on one link:
//
//	format TICKRATE GX GY GZ POSITIONSTEP ROTATIONBITS VELOCITYSTEP MAXVELOCITY SPINSTEP MAXSPIN POSESONLY
//	state SLOT AWAKE TAG INPUT WORD TELEPORTS DATA X Y Z LARGEST A B C VX VY VZ SX SY SZ
//	packet SEQ TICK HEX   (it holds the states since the last packet)
//	ack SEQ
//	forget SLOT
const (
	formatLine = "format %v %v %v %v %v %v %v %v %v %v %v\n"
	stateLine  = "state %v %v %v %v %v %v %q %v %v %v %v %v %v %v %v %v %v %v %v %v\n"
	packetLine = "packet %v %v %x\n"
)

// TestPinnedBytes holds on every platform.
func TestPinnedBytes(t *testing.T) {
	for name, posesOnly := range map[string]bool{"full": false, "poses": true} {
		t.Run(name, func(t *testing.T) {
			path := fmt.Sprintf("testdata/v%d-%s.txt", WireVersion, name)
			golden, err := os.ReadFile(path)
			if os.IsNotExist(err) && *recording {
				golden = recordStream(t, posesOnly)
				err = os.WriteFile(path, golden, 0o644)
			}
			if err != nil {
				t.Fatalf("%v; a new version needs go test -record", err)
			}
			replay(t, string(golden))
		})
	}
}

func replay(t *testing.T, golden string) {
	var e *Encoder
	var d *Decoder
	var entries []Entry
	for line := range strings.Lines(golden) {
		scan := func(format string, into ...any) {
			if _, err := fmt.Sscanf(line, format, into...); err != nil {
				t.Fatalf("%q: %v", line, err)
			}
		}
		var seq, tick uint64
		var slot uint16
		switch kind, _, _ := strings.Cut(line, " "); kind {
		case "format":
			f := DefaultFormat()
			scan(formatLine, &f.TickRate, &f.Gravity[0], &f.Gravity[1], &f.Gravity[2], &f.PositionStep, &f.RotationBits,
				&f.VelocityStep, &f.MaxVelocity, &f.SpinStep, &f.MaxSpin, &f.PosesOnly)
			e, d = newLink(t, f)
		case "state":
			var s State
			scan(stateLine, &slot, &s.Awake, &s.Tag, &s.Input, &s.Word, &s.Teleports, &s.Data, &s.Pos[0], &s.Pos[1], &s.Pos[2],
				&s.Rot.Largest, &s.Rot.Others[0], &s.Rot.Others[1], &s.Rot.Others[2],
				&s.Vel[0], &s.Vel[1], &s.Vel[2], &s.Spin[0], &s.Spin[1], &s.Spin[2])
			entries = append(entries, Entry{slot, &s})
		case "ack":
			scan("ack %v\n", &seq)
			e.Acked(seq)
		case "forget":
			scan("forget %v\n", &slot)
			e.Forget(slot)
		default:
			var want []byte
			scan(packetLine, &seq, &tick, &want)
			const remedy = "the wire format changed; raise wire.SnapshotVersion and update docs/wire/snapshots.md"
			if got, _, err := e.Encode(nil, seq, tick, 1<<16, entries); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("packet %d is written as %x (%v): %s", seq, got, err, remedy)
			}
			if got, err := d.Decode(seq, tick, want); err != nil || !maps.Equal(bySlot(got), bySlot(entries)) {
				t.Fatalf("packet %d is read as other states (%v): %s", seq, err, remedy)
			}
			entries = nil
		}
	}
}

// recordStream films tumbling crates, with some of everything else that can happen on a link.
func recordStream(t *testing.T, posesOnly bool) []byte {
	f := DefaultFormat()
	f.PosesOnly = posesOnly
	interval := 3 - 2*index(posesOnly)
	e, _ := newLink(t, f)
	out := fmt.Appendf(nil, formatLine, f.TickRate, f.Gravity[0], f.Gravity[1], f.Gravity[2], f.PositionStep, f.RotationBits,
		f.VelocityStep, f.MaxVelocity, f.SpinStep, f.MaxSpin, f.PosesOnly)
	for n, states := range filmCrates(t, f, 9, 1.05, interval, 50) {
		seq, tick := uint64(n+1), uint64(n*interval)
		for _, ack := range map[int][]uint64{0: {seq - 2, seq - 4}, 1: {seq - 2}, 3: {seq - 3}}[n%4] {
			if ack < seq {
				e.Acked(ack)
				out = fmt.Appendln(out, "ack", ack)
			}
		}
		if n == 20 {
			e.Forget(3)
			out = fmt.Appendln(out, "forget", 3)
		}
		var entries []Entry
		for i := range states {
			slot, s := uint16(i*i+2), &states[i]
			s.Tag, s.Input = uint64(i)<<32|uint64(7+n/30), uint32(index(i == 0)*n/9)
			switch {
			case i == 1 && n >= 20 && n < 30, (n+i)%7 == 0:
				continue
			case i == 2:
				s.Word, s.Data = uint16(n/16*300), "score"+strings.Repeat("!", n/20)
			case i == 3 && n >= 25:
				s.Teleports, s.Pos[0] = 1, s.Pos[0]+1<<30
			case i == 4 && n >= 35:
				s.Pos[2] -= 1 << 22
			case i == 6 && n >= 30:
				s.Motion = Motion{Pos: [3]int64{int64(50 * n)}, Rot: Rotation{Largest: 3}, Vel: [3]int32{int32(250 * index(!posesOnly))}}
			case i == 5 && n >= 15:
				s.Awake, s.Motion = n < 25, Motion{Rot: Rotation{Largest: 3}}
			}
			entries = append(entries, Entry{slot, s})
			out = fmt.Appendf(out, stateLine, slot, s.Awake, s.Tag, s.Input, s.Word, s.Teleports, s.Data, s.Pos[0], s.Pos[1], s.Pos[2],
				s.Rot.Largest, s.Rot.Others[0], s.Rot.Others[1], s.Rot.Others[2],
				s.Vel[0], s.Vel[1], s.Vel[2], s.Spin[0], s.Spin[1], s.Spin[2])
		}
		payload, _, err := e.Encode(nil, seq, tick, 1<<16, entries)
		if err != nil {
			t.Fatal(err)
		}
		out = fmt.Appendf(out, packetLine, seq, tick, payload)
	}
	return out
}
