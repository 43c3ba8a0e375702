package baton_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/baton/baton"

// mayImport lists, for each public package, the project's other public packages
// that it may depend on, directly or not.
var mayImport = map[string]string{
	"fixed":          "",
	"geom":           "",
	"transport":      "",
	"authority":      "",
	"physics":        "fixed",
	"jitter":         "geom",
	"compress":       "fixed geom",
	"netsim":         "transport",
	"signaling":      "transport",
	"mesh":           "signaling transport",
	"scene":          "fixed geom physics",
	"rollback":       "transport",
	"rollback/arena": "fixed geom jitter physics rollback scene transport",
	"recording":      ". authority compress fixed geom jitter physics rollback rollback/arena scene transport",
	".":              "authority compress fixed geom jitter physics scene transport",
}

func TestImportRules(t *testing.T) {
	serverOnly := []string{"nats-io", "prometheus", "golang-jwt", "alecthomas/kong"}
	networking := []string{"mesh", "signaling"}
	for pkg, allowed := range mayImport {
		out, err := exec.Command("go", "list", "-f", `{{join .Deps "\n"}}`, "./"+pkg).CombinedOutput()
		if err != nil {
			t.Fatalf("go list %s: %v\n%s", pkg, err, out)
		}
		for _, dep := range strings.Fields(string(out)) {
			ours, isOurs := strings.CutPrefix(dep+"/", module+"/")
			ours = path.Clean(ours)
			switch {
			case isOurs && !strings.Contains(ours, "internal") && !slices.Contains(strings.Fields(allowed), ours):
				t.Errorf("%s depends on %s", pkg, dep)
			case slices.ContainsFunc(serverOnly, func(name string) bool { return strings.Contains(dep, name) }):
				t.Errorf("%s links the server's %s", pkg, dep)
			case dep == "net" && !slices.Contains(networking, pkg):
				t.Errorf("%s can open sockets", pkg)
			}
		}
	}
}
