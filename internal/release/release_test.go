package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

// TestRelease unpacks and uses this system's downloads, as a user would.
func TestRelease(t *testing.T) {
	if os.Getenv("BATON_C_TESTS") == "" {
		t.Skip("set BATON_C_TESTS=1, or run .ci/c")
	}
	r := &release{Out: t.TempDir(), Parts: []string{"programs", "c"}, Systems: []string{runtime.GOOS + "/" + runtime.GOARCH}, keepPaths: true}
	if err := r.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	output, err := run(t.Context(), r.Out, nil, "sh", "-euc", `
		sha256sum --check SHA256SUMS
		for archive in *.tar.gz; do tar -xzf "$archive"; done
		baton-*/peer --version
		baton-*/signal --version
		grep -h '^====' baton-*/NOTICES
		cd libbaton-*/
		ls . csharp
		cc -std=c99 -I. example/drive.c ./libbaton.so -o ../drive
		LD_LIBRARY_PATH=$PWD; export LD_LIBRARY_PATH
		cd / && ! "$LD_LIBRARY_PATH/../drive" no-url 2>&1`)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, want := range []string{"libbaton-" + r.version, "peer ", "signal ", "==== Go: LICENSE", "hashicorp/memberlist", "Room.cs", "drive: "} {
		if !strings.Contains(output, want) {
			t.Errorf("%q is missing from:\n%s", want, output)
		}
	}
	if strings.Contains(output, "libbaton.h") {
		t.Error("cgo's own header was shipped")
	}
}

func TestZip(t *testing.T) {
	date := time.Date(2030, 1, 2, 3, 4, 6, 0, time.UTC)
	packed, err := packZip("baton", []file{{"peer.exe", 0o755, []byte("MZ")}}, date)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	data, err := fs.ReadFile(archive, "baton/peer.exe")
	if entry := archive.File[0]; err != nil || string(data) != "MZ" || !entry.Modified.Equal(date) || entry.Mode() != 0o755 {
		t.Errorf("got %q of %v with mode %v (%v)", data, entry.Modified, entry.Mode(), err)
	}
}
