package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	// A listing is a block of code under a line that has only its file's name.
	listing = regexp.MustCompile("(?ms)^\\*\\*([\\w.]+)\\*\\*\n\n```\\w+\n(.*?)^```")
	// The guide leaves out JSDoc's types and the package's comment.
	leftOut = regexp.MustCompile(`(?m)^/\*\* @.*\*/\n|/\*\* @type .*?\*/ |\A(//.*\n)+`)
)

func TestTheGuideListsTheseFiles(t *testing.T) {
	listed := map[string]string{}
	for _, found := range listing.FindAllStringSubmatch(read(t, "../../docs/guide.md"), -1) {
		listed[found[1]] = found[2]
	}
	for _, name := range strings.Fields(`yard.json
		main.go frame.go player.go coins.go game_test.go
		index.html main.js draw.js player.js coins.js game.test.js`) {
		want := strings.TrimLeft(leftOut.ReplaceAllString(read(t, name), ""), "\n")
		if listed[name] != want {
			t.Errorf("docs/guide.md should list %s as:\n%s", name, want)
		}
		delete(listed, name)
	}
	for name := range listed {
		t.Errorf("docs/guide.md lists %s, which is not tested", name)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}
