package main_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling/server"
)

const patience = 2 * time.Minute

// built is the folder that the library is built into, once for all tests.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "libbaton-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(built)
	m.Run()
}

// needTools skips a test unless it is asked for, since it needs Linux, a C compiler and Mono.
func needTools(t *testing.T) {
	t.Helper()
	if os.Getenv("BATON_C_TESTS") == "" {
		t.Skip("set BATON_C_TESTS=1, or run .ci/c")
	}
	t.Parallel()
}

var buildLibrary = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildmode=c-shared", "-o", filepath.Join(built, "libbaton.so"), ".").CombinedOutput()
})

func needLibrary(t *testing.T) {
	t.Helper()
	needTools(t)
	if output, err := buildLibrary(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// run fails the test unless a program exits 0. It can find the library.
func run(t *testing.T, name string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, name, args...)
	// glibc then overwrites what is freed, so that a test sees it if it is read.
	command.Env = append(os.Environ(), "LD_LIBRARY_PATH="+built, "MONO_CRASH_NOFILE=1", "MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(name), err, output)
	}
}

// compile builds a program as strict C99.
func compile(t *testing.T, source string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	run(t, "cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-I.", "-Itestdata", source, "-L"+built, "-lbaton", "-lm", "-pthread", "-o", program)
	return program
}

// serve starts a signal server on loopback, and returns a URL on it.
func serve(t *testing.T) string {
	t.Helper()
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = signal.Close() })
	return signal.URL("yard")
}

// besideNativePeer runs a program with the URL of a room that a Go peer has founded, as its
// last argument. That peer must see the player drive its car past z = 30, and leave.
// It answers a question with its text twice over.
func besideNativePeer(t *testing.T, player, program string, args ...string) {
	t.Helper()
	url := serve(t)
	net, err := mesh.Join(t.Context(), url, mesh.Options{Name: "native", Loopback: true})
	if err != nil {
		t.Fatal(err)
	}
	room, err := baton.NewSession(net, baton.Config{Scene: &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 4000), scene.Car("car")}}})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	var native sync.WaitGroup
	defer room.Close()
	defer native.Wait()
	defer cancel()

	var drove, left bool
	native.Go(func() {
		for frames := time.Tick(time.Second / 60); ctx.Err() == nil && (!left || room.Object("car").State().Pos[2] < 30); <-frames {
			for _, e := range room.Update(time.Now()) {
				drove = drove || e.Kind == baton.OwnerChanged && e.Peer == player && e.Held
				left = left || e.Kind == baton.Left && e.Peer == player
				if e.Kind == baton.Asked {
					_ = room.Answer(e.Question, append(e.Data, e.Data...)) // the asker notices if it fails
				}
			}
		}
	})
	run(t, program, append(args, url)...)
	native.Wait()
	if z := room.Object("car").State().Pos[2]; !drove || !left || z < 30 {
		t.Errorf("the native peer saw %s drive: %t, and leave: %t, with the car at z = %.1f", player, drove, left, z)
	}
}
