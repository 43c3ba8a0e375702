package recording

import (
	"bytes"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

func TestASessionIsRecordedAsItWas(t *testing.T) {
	var file bytes.Buffer
	network := netsim.New(1)
	session, err := baton.NewSession(network.Join("red"), baton.Config{Scene: &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 40)}}})
	w, err2 := NewWriter(&file)
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	heights := map[time.Duration]float64{}
	run := func(errs ...error) {
		t.Helper()
		for range 120 {
			network.Advance(time.Second / 60)
			session.Update(network.Now())
			errs = append(errs, w.WriteSession(session))
			if ball := session.Object("ball"); ball != nil {
				heights[session.Time()] = ball.State().Pos[1]
			}
		}
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	run()
	run(session.Spawn(scene.Sphere("ball", 0.5, 1).At(0, 9, 0)))
	run(session.Despawn("ball"))
	if err := w.Close(); err != nil || len(w.bodies) != 1 {
		t.Fatalf("%d descriptions are kept: %v", len(w.bodies), err)
	}

	p, matched := open(t, file.Bytes()), 0
	for ; err == nil; _, err = p.Next() {
		f := p.Frame()
		if height, ok := heights[f.Time]; ok && len(f.Objects) == 2 && f.Objects[1].Owner == "red" && math.Abs(f.Objects[1].Motion.Pos[1]-height) < 1e-4 {
			matched++
		}
	}
	if end := p.Frame(); matched < 118 || len(end.Objects) != 1 || len(end.Peers) != 1 {
		t.Errorf("%d of 120 frames have the ball where it was, and the last is %+v: %v", matched, end, err)
	}
}
