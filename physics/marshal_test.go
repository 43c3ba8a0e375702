package physics_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func savedFairground(t testing.TB) []byte {
	l := onEarth(t)
	l.fairground()
	l.workshop()
	l.run(1.5)
	return must(l.MarshalBinary())
}

func samplePath(revision int) string { return fmt.Sprintf("testdata/fairground-v%d.world", revision) }

func TestTheSampleOfEveryRevisionOpens(t *testing.T) {
	if *update {
		if err := os.WriteFile(samplePath(physics.Revision), savedFairground(t), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for revision := 1; revision <= physics.Revision; revision++ {
		l, data := inSpace(t), must(os.ReadFile(samplePath(revision)))
		l.ok(l.UnmarshalBinary(data))
		stats := l.Stats()
		l.expect("it opens at its own revision", l.Config().Revision == revision)
		l.expect("it has its bodies, joints and gravity", stats.Steps == 90 && stats.Bodies >= 18 && stats.Joints >= 4 && l.Config().Gravity.Y < 0)
		l.expect("it is written back the same", bytes.Equal(must(l.AppendBinary([]byte("x")))[1:], data))
	}
}

func sealed(content []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(content), crc32.ChecksumIEEE(content))
}

func TestDamageIsNamedAndChangesNothing(t *testing.T) {
	data, l := savedFairground(t), onEarth(t, floor())
	before, content := l.Hash(), data[:len(data)-crc32.Size]
	newer := slices.Clone(data)
	newer[8] = 99
	for says, damaged := range map[string][]byte{
		"does not start": []byte("{}"), "version 99": newer, "damaged": data[:len(data)-1],
		"cut short": sealed(content[:len(content)-1]), "after its end": sealed(append(slices.Clone(content), 0)),
	} {
		if err := l.UnmarshalBinary(damaged); !errors.Is(err, physics.ErrCorrupt) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %q, want an error that says %q", err, says)
		}
	}
	l.expect("the world is as it was", l.Hash() == before)
}

// useIfItLoads checks that whatever loads can be played with, stored and loaded again.
func useIfItLoads(t *testing.T, content []byte) (loads bool) {
	l := inSpace(t)
	if l.UnmarshalBinary(sealed(content)) != nil {
		return false
	}
	for range 3 {
		l.Step()
		l.AppendContacts(nil)
	}
	for i, id := range l.AppendBodies(nil) {
		l.Wheels(id)
		if l.ok(l.state(id).Validate()); i%3 == 1 {
			l.ok(l.RemoveBody(id))
		}
	}
	l.Step()
	l.ok(l.UnmarshalBinary(must(l.MarshalBinary())))
	return true
}

func TestForgedWorldsAreRefusedOrHarmless(t *testing.T) {
	data, loaded, tries := savedFairground(t), uint64(0), seedCount(300)
	for seed := range tries {
		d, content := newDice(seed), slices.Clone(data[:len(data)-crc32.Size])
		for range 1 + d.intn(4) {
			content[d.intn(len(content))] ^= 1 << d.intn(7)
		}
		if useIfItLoads(t, content) {
			loaded++
		}
	}
	if loaded == 0 || loaded == tries {
		t.Errorf("%d of %d forgeries load, so one side of the loader is untested", loaded, tries)
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	small := onEarth(f, body(terrain(2, 4, flat), 0, fixed.Vec3{}), body(prism(3, 1, 1), 1, vec(3, 0.5, 0)))
	small.rig(0, 0.7, 2)
	small.Step()
	for _, data := range [][]byte{savedFairground(f), must(small.MarshalBinary())} {
		f.Add(data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, content []byte) { useIfItLoads(t, content) })
}
