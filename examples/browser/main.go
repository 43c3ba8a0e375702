// Command browser serves a page whose peer, compiled to WebAssembly, plays in a
// room with native peers. Run it from the repository:
//
//	go run ./examples/browser
//
// The page's own code is in the page directory.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling/server"
)

//go:embed index.html start.js
var pageFiles embed.FS

func main() {
	port := flag.Int("port", 8080, "the port on 127.0.0.1 for the page and the signal server")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *port); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, port int) error {
	fmt.Println("Compiling the page's peer to WebAssembly...")
	address, stop, err := serve(ctx, port)
	if err != nil {
		return err
	}
	defer stop()

	room, err := joinNatively(ctx, address, "native")
	if err != nil {
		return err
	}
	defer room.Close()
	fmt.Printf("Open http://%s in a browser, in as many windows as you like.\n", address)
	fmt.Printf("Add a native peer with: peer join ws://%s/yard --name NAME --loopback\n", address)
	for ctx.Err() == nil {
		for _, event := range room.Update(time.Now()) {
			if event.Kind == baton.Joined || event.Kind == baton.Left {
				fmt.Println(event.Peer, event.Kind)
			}
		}
		time.Sleep(time.Until(room.NextTick()))
	}
	return nil
}

// joinNatively brings the scene. The page has none, and gets the world from the room.
func joinNatively(ctx context.Context, address, name string) (*baton.Session, error) {
	yard := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 2000)}}
	for i, x := range []float64{0, -12, 12, 24} {
		yard.Bodies = append(yard.Bodies, scene.Car(fmt.Sprint("car", i)).At(x, 1, 0))
	}
	for i := range 12 {
		crate := scene.Box(fmt.Sprint("crate", i), baton.Vec3{1, 1, 1}, 10)
		yard.Bodies = append(yard.Bodies, crate.At(1.1*float64(i%6)-2.75, 0.5+float64(i/6), 12))
	}
	for i := range 12 {
		// These lie far apart, so that every host is given some.
		crate := scene.Box(fmt.Sprint("stray", i), baton.Vec3{2, 2, 2}, 40)
		yard.Bodies = append(yard.Bodies, crate.At(45*float64(i%4)-70, 1, 45*float64(i/4)-20))
	}

	links, err := mesh.Join(ctx, "ws://"+address+"/yard", mesh.Options{Name: name, Loopback: true})
	if err != nil {
		return nil, err
	}
	room, err := baton.NewSession(links, baton.Config{Scene: yard})
	if err != nil {
		links.Close()
	}
	return room, err
}

// serve starts one web server for the page and for signalling.
func serve(ctx context.Context, port int) (address string, stop func(), err error) {
	wasm, loader, err := compilePage(ctx)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return "", nil, fmt.Errorf("%w; choose another port with -port", err)
	}
	rooms, err := server.New(server.Config{Origins: []string{"http://127.0.0.1:*", "http://localhost:*"}})
	if err != nil {
		listener.Close()
		return "", nil, err
	}

	site := http.NewServeMux()
	site.Handle("/yard", rooms)
	site.Handle("/", http.FileServerFS(pageFiles))
	site.Handle("GET /peer.wasm", file("application/wasm", wasm))
	site.Handle("GET /wasm_exec.js", file("text/javascript", loader))
	web := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second}
	go web.Serve(listener) //nolint:errcheck // It ends when stop closes it.
	return listener.Addr().String(), func() { web.Close(); rooms.Close() }, nil
}

func file(contentType string, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(content) // It fails only if the browser has gone.
	}
}

// compilePage does what a game's build script would. The loader must come from
// the same version of Go as the program.
func compilePage(ctx context.Context) (wasm, loader []byte, err error) {
	folder, err := os.MkdirTemp("", "baton-browser-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "peer.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/baton/baton/examples/browser/page")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, nil, fmt.Errorf("compiling the page, which needs Go and the repository: %w\n%s", err, output)
	}
	if wasm, err = os.ReadFile(program); err != nil {
		return nil, nil, err
	}
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, nil, err
	}
	loader, err = os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	return wasm, loader, err
}
