package signalbench

import (
	"context"
	"log"
	"os"
	"os/exec"
	"testing"
	"time"
)

var small = Load{Peers: 24, RoomSize: 4, Rate: 500, Payload: 100, Duration: 200 * time.Millisecond}

// TestMain lets the test binary be the server's process too.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "serve" {
		m.Run()
	} else if err := Serve(context.Background(), small.Peers, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func TestASmallLoadIsRelayedInFull(t *testing.T) {
	r, err := Run(t.Context(), small, exec.Command(os.Args[0], "serve"))
	if err != nil || r.Sent != 100 || r.Lost != 0 || r.P50Millis < 0 || r.MaxMillis < r.P99Millis || r.ServerMB < 1 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestBadLoads(t *testing.T) {
	for _, spoil := range []func(*Load){
		func(l *Load) { l.RoomSize = 1 },
		func(l *Load) { l.Peers++ },
		func(l *Load) { l.Payload = 7 },
		func(l *Load) { l.Duration = 0 },
	} {
		load := small
		if spoil(&load); load.check() == nil {
			t.Errorf("accepted %+v", load)
		}
	}
}
