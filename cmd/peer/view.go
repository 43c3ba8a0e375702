package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/baton/baton/internal/peer/view"
)

// viewFlags are those of the 3D view, which every command has.
type viewFlags struct {
	View     bool `help:"Serve a 3D view on loopback, and print the address to open."`
	ViewPort int  `placeholder:"PORT" help:"The view's port. The default is any that is free."`
}

func (f *viewFlags) checkView() error {
	if f.ViewPort != 0 && !f.View {
		return errors.New("--view-port needs --view")
	}
	return inRange("view-port", f.ViewPort, 0, 65535)
}

// viewer does nothing without --view.
type viewer struct{ server *view.Server }

// listenForView comes first, so that a port in use fails before a room is joined.
func (f *viewFlags) listenForView() (viewer, error) {
	if !f.View {
		return viewer{}, nil
	}
	server, err := view.Listen(f.ViewPort)
	if err != nil {
		return viewer{}, fmt.Errorf("--view-port: %w", err)
	}
	return viewer{server}, nil
}

func (v viewer) show(subject view.Subject, out io.Writer) {
	if v.server != nil {
		v.server.Show(subject)
		fmt.Fprintf(out, "Open the view at %s\n", v.server.URL())
	}
}

func (v viewer) close() {
	if v.server != nil {
		v.server.Close()
	}
}
