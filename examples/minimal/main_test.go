package main

import (
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestTheSecondPeerWatchesAndThenTakesOver(t *testing.T) {
	room := exampletest.Room(t)
	red := exampletest.Run(t, room, "red")
	red.Expect(`red has the car`)
	blue := exampletest.Run(t, room, "blue")
	blue.Expect(`has the car at \[-?([5-9]|\d\d)\.`)
	red.Kill()
	blue.Expect(`blue has the car`)
}

func TestTheReadmeShowsThisProgram(t *testing.T) {
	source, err := os.ReadFile("main.go")
	if err != nil {
		t.Fatal(err)
	}
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, shown, _ := strings.Cut(string(readme), "```go")
	shown, _, _ = strings.Cut(shown, "```")
	flat := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	if !strings.Contains(shown, "NewSession") || !strings.Contains(flat(string(source)), flat(shown)) {
		t.Errorf("the README's code is not part of main.go:%s", shown)
	}
}
