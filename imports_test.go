package baton_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/baton/baton"

// mayImport lists, for each library package, the project's other packages that
// it may import. A name stands for the package and for its own internal ones.
var mayImport = map[string]string{
	"fixed":               "",
	"geom":                "",
	"transport":           "",
	"authority":           "",
	"internal/gltf":       "",
	"internal/wire":       "",
	"internal/strictjson": "",
	"internal/container":  "internal/wire",
	"internal/link":       "internal/wire transport",
	"physics":             "fixed",
	"jitter":              "geom",
	"compress":            "fixed geom internal/wire",
	"netsim":              "transport",
	"signaling":           "transport",
	"mesh":                "internal/wire signaling transport",
	"scene":               "fixed geom internal/gltf internal/strictjson physics",
	"rollback":            "internal/container internal/link internal/wire transport",
	"rollback/arena":      "fixed geom internal/container internal/wire jitter physics rollback scene",
	"recording":           ". compress geom internal/container internal/wire physics rollback rollback/arena scene",
	".":                   belowRoom,
}

// belowRoom is what a session and its parts are built on.
const belowRoom = "authority compress fixed geom internal/container internal/link internal/wire jitter physics scene transport"

// parts are the packages of internal/room, lowest first. Each may import only those before it.
var parts = strings.Fields(`packet check event audit clock world verdict presence broadcast values hosts ownership interest backbone
	display inbox sim replica attach joints query stream spread referee lifecycle loot calls save join send`)

// TestImportRules reads the source itself, so that Go's test cache sees what it depends on.
func TestImportRules(t *testing.T) {
	rules := map[string][]string{}
	for pkg, allowed := range mayImport {
		rules[pkg] = strings.Fields(allowed)
	}
	for _, part := range parts {
		rules["internal/room/"+part] = slices.Clone(rules["."])
		rules["."] = append(rules["."], "internal/room/"+part)
	}
	folders, err := os.ReadDir("internal/room")
	if err != nil || len(folders) != len(parts) {
		t.Fatalf("internal/room has %d folders, and %d have a place in the order (%v)", len(folders), len(parts), err)
	}

	serverOnly := []string{"nats-io", "prometheus", "golang-jwt", "alecthomas/kong"}
	for pkg, allowed := range rules {
		for _, dep := range importsOf(t, pkg) {
			ours, isOurs := strings.CutPrefix(dep+"/", module+"/")
			ours = path.Clean(ours)
			switch {
			case isOurs && !slices.Contains(allowed, ours) && !strings.HasPrefix(ours, pkg+"/internal/") && ours != pkg:
				t.Errorf("%s imports %s", pkg, dep)
			case slices.ContainsFunc(serverOnly, func(name string) bool { return strings.Contains(dep, name) }):
				t.Errorf("%s links the server's %s", pkg, dep)
			case (dep == "net" || strings.HasPrefix(dep, "net/http")) && pkg != "mesh" && pkg != "signaling":
				t.Errorf("%s can open sockets", pkg)
			}
		}
	}
}

// importsOf returns the imports of a package and of its own internal packages.
func importsOf(t *testing.T, pkg string) (imports []string) {
	folders := []string{pkg}
	if pkg != "." {
		_ = filepath.WalkDir(filepath.Join(pkg, "internal"), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				folders = append(folders, name)
			}
			return nil // most packages have no such folder
		})
	}
	for _, folder := range folders {
		found, err := build.ImportDir(folder, 0)
		if err != nil && folder == pkg {
			t.Fatal(err)
		}
		if !found.IsCommand() {
			imports = append(imports, found.Imports...)
		}
	}
	return imports
}
