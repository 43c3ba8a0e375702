package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bundle describes one archive: what is compiled for a system, and what goes with it.
type bundle struct {
	name, goos, goarch string
	packages           []string
	library, link      string            // the file and linker flag of a shared library
	files              map[string]string // patterns in the checkout, and their folder in the archive
}

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func (r *release) bundle(ctx context.Context, b bundle) error {
	name := strings.Join([]string{b.name, r.version, b.goos, b.goarch}, "-")
	built := filepath.Join(r.scratch, name) + string(filepath.Separator)
	env := []string{"GOOS=" + b.goos, "GOARCH=" + b.goarch, "CGO_ENABLED=0"}
	build := []string{"build", fmt.Sprint("-trimpath=", !r.keepPaths), "-ldflags=-s -w " + b.link, "-o", built + b.library}
	if b.library != "" {
		env, build = append(env, "CGO_ENABLED=1"), append(build, "-buildmode=c-shared")
	}
	if _, err := run(ctx, r.root, env, "go", append(build, b.packages...)...); err != nil {
		return err
	}
	notices, err := r.notices(ctx, env, b.packages)
	if err != nil {
		return err
	}

	files := []file{{"NOTICES", 0o644, notices}}
	b.files["LICENSE"] = ""
	for pattern, folder := range b.files {
		found, err := read(r.root, pattern, folder, 0o644)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	// Naming the library leaves out the header that cgo writes beside it.
	found, err := read(built, cmp.Or(b.library, "*"), "", 0o755)
	if err != nil {
		return err
	}
	files = append(files, found...)
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })

	pack, ending := packTar, ".tar.gz"
	if b.goos == "windows" {
		pack, ending = packZip, ".zip"
	}
	archive, err := pack(name, files, r.date.UTC())
	if err != nil {
		return err
	}
	return r.write(name+ending, archive)
}

// read returns the files under root that match a pattern, as those of a folder in an archive.
func read(root, pattern, folder string, mode fs.FileMode) (files []file, err error) {
	names, err := fs.Glob(os.DirFS(root), pattern)
	if err != nil || len(names) == 0 {
		return nil, fmt.Errorf("%s has no %s", root, pattern)
	}
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.IsDir() {
			continue
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{path.Join(folder, path.Base(name)), mode, data})
	}
	return files, nil
}

// notices returns the licences of Go and of the modules that packages link, which ask to travel with binaries.
func (r *release) notices(ctx context.Context, env, packages []string) (text []byte, err error) {
	const format = "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}{{end}}"
	list, err := run(ctx, r.root, env, "go", append([]string{"list", "-deps", "-f", format}, packages...)...)
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(list, "\n"))) {
		module, folder, _ := strings.Cut(line, "\t")
		var licences []file
		for _, pattern := range []string{"LICEN[SC]E*", "COPYING*", "NOTICE*"} {
			found, _ := read(folder, pattern, "", 0) // a module has only some of them
			licences = append(licences, found...)
		}
		if len(licences) == 0 {
			return nil, fmt.Errorf("%s has no licence to ship", module)
		}
		for _, licence := range licences {
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, licence.name, licence.data)
		}
	}
	return text, nil
}

// packTar and packZip give every file one date, so that a commit always packs to the same bytes.
func packTar(folder string, files []file, date time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	zipped := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		header := &tar.Header{Name: path.Join(folder, f.name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: date}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return buffer.Bytes(), err
}

func packZip(folder string, files []file, date time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, f := range files {
		header := &zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: date}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}
