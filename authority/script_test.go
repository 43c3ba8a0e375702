package authority_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	update = flag.Bool("update", false, "rewrite the scripts' expected output")
	seed   = flag.Uint64("seed", 1, "the scripts' seed, which decides the peers' identities")
)

// outputMark starts each line of a script that is a command's expected output.
const outputMark = "> "

// TestScripts plays each file in testdata with real sessions. testdata/README.md
// describes the commands.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(want))
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if difference := firstDifference(got, string(want)); difference != "" {
				t.Errorf("%s:%s\nRun with -update, and read the diff.", path, difference)
			}
		})
	}
}

// play returns a script with the output that its commands really have.
func play(t *testing.T, script string) string {
	r := newScenario(t, *seed)
	var played strings.Builder
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, outputMark) {
			continue
		}
		played.WriteString(line)
		command, _, _ := strings.Cut(line, "#")
		if words := strings.Fields(command); len(words) > 0 {
			for _, output := range r.do(words) {
				played.WriteString(outputMark + output + "\n")
			}
		}
	}
	return played.String()
}

func firstDifference(got, want string) string {
	const end = "the end of the file"
	gotLines, wantLines := strings.Split(got+end, "\n"), strings.Split(want+end, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("%d:\n got: %s\nwant: %s", i+1, strings.TrimSpace(gotLines[i]), strings.TrimSpace(wantLines[i]))
		}
	}
	return ""
}
