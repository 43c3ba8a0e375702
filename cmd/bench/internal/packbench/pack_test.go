package packbench

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// randomTrace returns frames in which a few objects wander and a few go wild.
func randomTrace(seed uint64, frames int) (trace []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	var f frame
	for range frames {
		for i := range 40 {
			f[i].Pos[i%3] += int64(i + random.IntN(3))
		}
		wild := &f[random.IntN(objects)]
		wild.Pos = [3]int64{math.MinInt32, math.MaxInt32, int64(random.Int32())}
		wild.Rot.Others = [3]int32{-rotationZero, rotationZero - 1, random.Int32N(rotationZero)}
		wild.Rot.Largest, wild.Awake = uint8(random.IntN(4)), !wild.Awake
		trace = f.append(trace)
	}
	return trace
}

func mustConvert(t testing.TB, convert Conversion, src []byte) []byte {
	t.Helper()
	var dst bytes.Buffer
	if _, err := convert(&dst, bytes.NewReader(src), 20); err != nil {
		t.Fatal(err)
	}
	return dst.Bytes()
}

func lastPacket(packed []byte) (packet []byte) {
	for len(packed) > 0 {
		size := 4 + int(binary.LittleEndian.Uint32(packed))
		packet, packed = packed[:size], packed[size:]
	}
	return packet
}

func TestATraceComesBackWhole(t *testing.T) {
	moving := randomTrace(1, 50)
	for name, trace := range map[string][]byte{
		"empty": nil, "short": moving[:frameBytes], "moving": moving, "still": bytes.Repeat(moving[:frameBytes], 20),
	} {
		if !bytes.Equal(mustConvert(t, Unpack, mustConvert(t, Pack, trace)), trace) {
			t.Errorf("the %s trace came back different", name)
		}
	}
}

func TestAPacketDependsOnNoUnackedFrame(t *testing.T) {
	const n = 30
	trace := randomTrace(1, n+1)
	other := slices.Clone(trace)
	copy(other[(n-ackDelay+1)*frameBytes:], randomTrace(2, ackDelay-1))
	if !bytes.Equal(lastPacket(mustConvert(t, Pack, trace)), lastPacket(mustConvert(t, Pack, other))) {
		t.Error("changing the unacked frames changed the packet")
	}
}

func TestBadFilesNameTheCauseAndLeaveTheOutputAlone(t *testing.T) {
	trace := randomTrace(1, 2)
	packed := mustConvert(t, Pack, trace)
	spoilt := func(at int) []byte { return slices.Concat(trace[:at], []byte{7}, trace[at+1:]) }
	for want, c := range map[string]struct {
		convert Conversion
		input   []byte
	}{
		"frame 1 has 28831 of its 28832 bytes": {Pack, trace[:len(trace)-1]},
		"frame 0, record 1: ":                  {Pack, spoilt(recordBytes + 5)},
		"the interacting flag is 7":            {Pack, spoilt(7 * 4)},
		"frame 1: unexpected EOF":              {Unpack, packed[:len(packed)-1]},
		"over the limit":                       {Unpack, []byte{0, 0, 0, 1}},
		"frame 0 has 0 objects":                {Unpack, []byte{0, 0, 0, 0}},
	} {
		folder := t.TempDir()
		from, to := filepath.Join(folder, "in"), filepath.Join(folder, "out")
		if os.WriteFile(from, c.input, 0o600) != nil || os.WriteFile(to, []byte("precious"), 0o600) != nil {
			t.Fatal("cannot write the test's files")
		}
		if _, err := File(c.convert, from, to, 20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		files, _ := os.ReadDir(folder)
		if left, _ := os.ReadFile(to); string(left) != "precious" || len(files) != 2 {
			t.Errorf("%s: the output holds %d bytes, among %d files", want, len(left), len(files))
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(mustConvert(f, Pack, randomTrace(1, 8)))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if result, err := Unpack(io.Discard, bytes.NewReader(packed), 20); err == nil && 4*result.Frames > len(packed) {
			t.Errorf("%d frames from %d bytes", result.Frames, len(packed))
		}
	})
}
