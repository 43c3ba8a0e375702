package physics_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/physics"
)

var update = flag.Bool("update", false, "write the newest revision's hashes and sample in testdata anew")

// pinnedScenes lists the scenes whose hashes are pinned, each from the revision that can build it.
var pinnedScenes = []struct {
	name         string
	since, steps int
	build        func(l lab)
}{
	{"pyramid", 1, 20, func(l lab) { l.pyramid(17) }},
	{"pit", 1, 75, func(l lab) { l.pit(200, 7, anyGeometry) }},
	{"far", 1, 120, func(l lab) { l.tower(10, vec(1e6, 0, -1e6)) }},
	{"chains", 1, 20, func(l lab) { l.chain(100, 5, 0); l.chain(100, 1, 1) }},
	{"wild", 1, 60, func(l lab) { l.wild(1) }},
	{"fairground", 1, 240, lab.fairground},
	{"settled", 1, 900, lab.fairground},
	{"playground", 2, 120, lab.playground},
	{"meddled", 1, 1, func(l lab) { l.fairground(); l.play(1, 300) }},
	{"crowd", 2, 90, lab.crowd},
	{"workshop", 2, 120, lab.workshop},
	{"mayhem", 2, 1, func(l lab) { l.add(floor()); l.mayhem(1, 120) }},
}

func hashesOf(t *testing.T, revision, workers int) string {
	var lines strings.Builder
	for _, scene := range pinnedScenes {
		if scene.since > revision {
			continue
		}
		config := physics.DefaultConfig()
		config.Revision, config.Workers = revision, workers
		l := newLab(t, config)
		scene.build(l)
		for range scene.steps {
			l.Step()
		}
		fmt.Fprintf(&lines, "%016x %s\n", l.Hash(), scene.name)
	}
	return lines.String()
}

// TestPinnedHashes must pass unchanged on every machine. The hashes of a
// released revision never change, so -update writes only the newest.
func TestPinnedHashes(t *testing.T) {
	for revision := 1; revision <= physics.Revision; revision++ {
		path := fmt.Sprintf("testdata/hashes-v%d.txt", revision)
		if *update && revision == physics.Revision {
			if err := os.WriteFile(path, []byte(hashesOf(t, revision, 1)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want := strings.ReplaceAll(string(must(os.ReadFile(path))), "\r", "")
		for _, workers := range []int{1, 3} {
			if workers > 1 && testing.Short() {
				continue
			}
			if got := hashesOf(t, revision, workers); got != want {
				t.Errorf("revision %d with %d workers gives\n%sbut %s has\n%s", revision, workers, got, path, want)
			}
		}
	}
}
