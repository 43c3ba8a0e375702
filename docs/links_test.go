// Package docs_test checks the manual.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fenced  = regexp.MustCompile("(?ms)^\\s*```.*?^\\s*```")
	inline  = regexp.MustCompile("`[^`\n]*`")
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	outside = regexp.MustCompile(`^[a-z]+:`)
	// notInAnchor is what GitHub drops from a heading.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, fault := range brokenLinks(t, os.DirFS("..")) {
		t.Error(fault)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	got := brokenLinks(t, fstest.MapFS{
		"a.md":      {Data: []byte("[ok](docs/b.md#2-c-and-go) [ok](docs) [no](c.md) `[code](c.md)` [no](docs/b.md#comment)")},
		"docs/b.md": {Data: []byte("## 2. C#, and `Go`\n```sh\n# comment\n```\n[ok](../a.md) [no](#top) [ok](https://example.org)")},
	})
	want := []string{"a.md: c.md does not exist", "a.md: docs/b.md has no heading #comment", "docs/b.md: docs/b.md has no heading #top"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenLinks describes each link in the Markdown files that names a missing file or heading.
func brokenLinks(t *testing.T, files fs.FS) (faults []string) {
	for _, page := range pages(t, files) {
		for _, found := range link.FindAllStringSubmatch(inline.ReplaceAllString(prose(t, files, page), ""), -1) {
			if outside.MatchString(found[1]) {
				continue
			}
			relative, anchor, _ := strings.Cut(found[1], "#")
			target := page
			if relative != "" {
				target = path.Join(path.Dir(page), relative)
			}
			if _, err := fs.Stat(files, target); err != nil {
				faults = append(faults, fmt.Sprintf("%s: %s does not exist", page, target))
			} else if anchor != "" && !slices.Contains(anchors(prose(t, files, target)), anchor) {
				faults = append(faults, fmt.Sprintf("%s: %s has no heading #%s", page, target, anchor))
			}
		}
	}
	return faults
}

func pages(t *testing.T, files fs.FS) (names []string) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git"):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			names = append(names, name)
		}
		return nil
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d pages (%v)", len(names), err)
	}
	return names
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, files fs.FS, page string) string {
	text, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(strings.ReplaceAll(string(text), "\r", ""), "")
}

func anchors(text string) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}
