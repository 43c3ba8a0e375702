// Package bot_test runs bot.mjs, a player in JavaScript.
package bot_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/examples/internal/exampletest"
)

// buildPeer builds the command. Go's test cache sees only the files that this
// process opens, so it first opens all that the build will read in this module.
func buildPeer(t *testing.T) string {
	t.Helper()
	const sources = `{{if and .Module .Module.Main}}{{.Dir}}
{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}`
	paths := run(t, "go", "list", "-deps", "-f", sources, "../../cmd/peer")
	dependOn(t, append(strings.FieldsFunc(paths, func(r rune) bool { return r == '\n' }), "../../go.mod")...)
	peer := filepath.Join(t.TempDir(), "peer.exe")
	run(t, "go", "build", "-o", peer, "../../cmd/peer")
	return peer
}

// dependOn makes a change to these files, or to any in these folders, rerun the test.
func dependOn(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		file.Close()
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var output, log strings.Builder
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = &output, &log
	if err := command.Run(); err != nil {
		t.Fatalf("%v: %s", err, &log)
	}
	return output.String()
}

func TestEachBotTakesACarAndScoresAHit(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs on the wall clock")
	}
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("the bot needs Node.js")
	}
	peer := buildPeer(t)
	dependOn(t, "bot.mjs", "../../scenes/yard.json")
	room := exampletest.Room(t)
	bot := func(name string) *exampletest.Program {
		return exampletest.Start(t, node, "bot.mjs", peer, "join", room, "--name", name, "--scene", "../../scenes/yard.json", "--loopback", "--json")
	}
	red := bot("red")
	taken := red.Expect(`driving (.+)`)[1]
	red.Expect(`hit red's ball`)
	blue := bot("blue")
	for blue.Expect(`driving (.+)`)[1] == taken {
		t.Log("blue tried red's car")
	}
	blue.Expect(`hit blue's ball`)
}
