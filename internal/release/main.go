// Command release builds what a release offers for download, with checksums.
//
//	go run ./internal/release
//
// It needs git, a C compiler and npm. CONTRIBUTING.md lists the files.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/cli"
)

func main() { cli.Main("release", "Builds Baton's downloads, with checksums.", &release{}) }

type release struct {
	Out     string   `type:"path" placeholder:"FOLDER" help:"Where the files go. The default is dist/VERSION in the checkout."`
	Parts   []string `default:"programs,c,npm" enum:"programs,c,npm" help:"What to build."`
	Systems []string `default:"linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64" help:"What to build the programs for."`

	keepPaths              bool // lets tests use what Go has cached, which -trimpath would build again
	root, scratch, version string
	date                   time.Time
	sums                   map[string][sha256.Size]byte // of the files written so far
}

func (r *release) Run(ctx context.Context) (err error) {
	if err := r.describe(ctx); err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp("", "baton-release-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	if err := os.MkdirAll(r.Out, 0o755); err != nil {
		return err
	}
	r.sums = map[string][sha256.Size]byte{}
	builders := map[string]func(context.Context) error{"programs": r.programs, "c": r.library, "npm": r.npm}
	for _, part := range r.Parts {
		if err := builders[part](ctx); err != nil {
			return err
		}
	}
	return r.write("SHA256SUMS", checksums(r.sums))
}

// describe finds the checkout, and takes the version and the date from its commit.
func (r *release) describe(ctx context.Context) (err error) {
	if r.root, err = run(ctx, ".", nil, "git", "rev-parse", "--show-toplevel"); err != nil {
		return err
	}
	if r.version, err = run(ctx, r.root, nil, "git", "describe", "--tags", "--match=v*", "--always", "--dirty"); err != nil {
		return err
	}
	if r.Out == "" {
		r.Out = filepath.Join(r.root, "dist", r.version)
	}
	date, err := run(ctx, r.root, nil, "git", "log", "-1", "--format=%cI")
	if err != nil {
		return err
	}
	r.date, err = time.Parse(time.RFC3339, date)
	return err
}

func (r *release) programs(ctx context.Context) error {
	for _, system := range r.Systems {
		goos, goarch, ok := strings.Cut(system, "/")
		if !ok {
			return fmt.Errorf("%q is not a system such as linux/amd64", system)
		}
		err := r.bundle(ctx, bundle{
			name: "baton", goos: goos, goarch: goarch,
			packages: []string{"./cmd/peer", "./cmd/signal"},
			files:    map[string]string{"scenes/*.json": "scenes"},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *release) library(ctx context.Context) error {
	// The library records its own name, so that programs do not record the path that they linked.
	output, link := "libbaton.so", "-extldflags=-Wl,-soname,libbaton.so"
	switch runtime.GOOS {
	case "darwin":
		output, link = "libbaton.dylib", "-extldflags=-Wl,-install_name,@rpath/libbaton.dylib"
	case "windows":
		output, link = "libbaton.dll", ""
	}
	return r.bundle(ctx, bundle{
		name: "libbaton", goos: runtime.GOOS, goarch: runtime.GOARCH,
		packages: []string{"./bindings/c"}, library: output, link: link,
		files: map[string]string{"bindings/c/baton.h": "", "bindings/c/example/*.c": "example", "bindings/csharp/Baton/*.*": "csharp"},
	})
}

func (r *release) npm(ctx context.Context) error {
	source, packed := filepath.Join(r.root, "bindings", "js"), filepath.Join(r.scratch, "npm")
	if err := os.MkdirAll(packed, 0o755); err != nil {
		return err
	}
	for _, args := range [][]string{{"ci"}, {"pack", "--pack-destination", packed}} {
		if _, err := run(ctx, source, nil, "npm", args...); err != nil {
			return err
		}
	}
	tarballs, err := filepath.Glob(filepath.Join(packed, "*.tgz"))
	if err != nil || len(tarballs) != 1 {
		return fmt.Errorf("npm pack made %d tarballs instead of one", len(tarballs))
	}
	data, err := os.ReadFile(tarballs[0])
	if err != nil {
		return err
	}
	return r.write(filepath.Base(tarballs[0]), data)
}

// write adds a file to the release, and prints its path.
func (r *release) write(name string, data []byte) error {
	path := filepath.Join(r.Out, name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		return err
	}
	r.sums[name] = sha256.Sum256(data)
	fmt.Println(path)
	return nil
}

// checksums returns the list that sha256sum --check reads.
func checksums(sums map[string][sha256.Size]byte) (list []byte) {
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		list = fmt.Appendf(list, "%x  %s\n", sums[name], name)
	}
	return list
}

// run returns what a command prints. Its complaints go to standard error.
func run(ctx context.Context, folder string, env []string, name string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Env, command.Stderr = folder, append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", name, args[0], err)
	}
	return string(bytes.TrimSpace(output)), nil
}
