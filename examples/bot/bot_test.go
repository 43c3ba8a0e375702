// Package bot_test runs bot.mjs, a player in JavaScript.
package bot_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/baton/baton/examples/internal/exampletest"
)

func TestEachBotTakesACarAndScoresAHit(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("the bot needs Node.js")
	}
	peer := filepath.Join(t.TempDir(), "peer.exe")
	if output, err := exec.Command("go", "build", "-o", peer, "../../cmd/peer").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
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
