package arena

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
)

type client struct {
	*rollback.Session
	game      *Arena
	effects   []rollback.Effect
	hashes    []uint64
	recording bytes.Buffer
}

// duel is two players in rollback, 100 ms apart.
type duel struct {
	t        *testing.T
	net      *netsim.Network
	ann, bob *client
}

func newDuel(t *testing.T) *duel {
	d := &duel{t: t, net: netsim.New(1)}
	d.net.SetConditions(netsim.Conditions{Delay: 100 * time.Millisecond})
	join := func(name string) *client {
		c := &client{game: yard(t)}
		var err error
		c.Session, err = rollback.NewSession(d.net.Join(name), c.game, rollback.Config{Players: 2, Record: &c.recording})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	d.ann, d.bob = join("ann"), join("bob")
	d.run(180)
	return d
}

func (d *duel) run(frames int) {
	for range frames {
		d.net.Advance(time.Second / 60)
		for _, c := range []*client{d.ann, d.bob} {
			for _, event := range c.Update(d.net.Now()) {
				switch e := event.(type) {
				case rollback.Effect:
					c.effects = append(c.effects, e)
				case rollback.Confirmed:
					c.hashes = append(c.hashes, e.Hash)
				case rollback.Desync, rollback.Fault:
					d.t.Fatalf("%+v", e)
				}
			}
		}
	}
}

func (d *duel) give(c *client, inputs ...[]byte) {
	for _, input := range inputs {
		if err := c.Input(input); err != nil {
			d.t.Fatal(err)
		}
	}
}

func TestSpawnsInsideARollback(t *testing.T) {
	d := newDuel(t)
	d.give(d.ann, Despawn("high"), spawn(t, crate("prize", 20, 1, 0)), spawn(t, crate("extra", 24, 1, 0)))
	d.run(3)
	d.give(d.bob, spawn(t, crate("own", -20, 1, 0)), spawn(t, crate("prize", -24, 1, 0)))
	d.run(2)
	guessed := d.bob.game.get("own").ID
	if d.bob.game.get("prize").Owner != "bob" {
		t.Fatal("bob does not see the spawn that he predicted")
	}
	d.run(60)

	for _, c := range []*client{d.ann, d.bob} {
		var got []any
		for _, e := range c.effects {
			if refused, ok := e.Value.(Refused); ok {
				e.Value = refused.Player + " is refused " + refused.Object
			}
			got = append(got, e.Value)
		}
		want := []any{Despawned{"high"}, Spawned{"prize"}, Spawned{"extra"}, Spawned{"own"}, "bob is refused prize"}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	for o := range d.ann.game.Objects(1) {
		if theirs := d.bob.game.get(o.Body.Name); theirs.ID != o.ID || theirs.Owner != o.Owner {
			t.Errorf("%s is %+v and %+v", o.Body.Name, o, theirs)
		}
	}
	if d.bob.game.get("own").ID == guessed {
		t.Error("the rollback changed no handle, so nothing was tested")
	}

	replay, err := rollback.NewReplay(bytes.NewReader(d.bob.recording.Bytes()), int64(d.bob.recording.Len()), yard(t))
	for err == nil {
		_, err = replay.Step()
	}
	if !errors.Is(err, io.EOF) || replay.Tick() < d.bob.Final()-15 {
		t.Errorf("the replay stopped: %v", err)
	}
}

func TestShownPosesHideACorrection(t *testing.T) {
	d := newDuel(t)
	d.give(d.ann, Impulse("blue", geom.Vec3{0, 1200 * 6, 0}))
	var exactStep, shownStep float64
	last := d.bob.game.get("blue")
	for range 45 {
		from := d.bob.Tick()
		d.run(1)
		now, ticks := d.bob.game.get("blue"), float64(max(d.bob.Tick()-from, 1))
		exactStep = max(exactStep, now.Motion.Pos.Dist(last.Motion.Pos)/ticks)
		shownStep = max(shownStep, now.Shown.Pos.Dist(last.Shown.Pos)/ticks)
		last = now
	}
	if exactStep < 0.5 || shownStep > exactStep/3 || last.Shown.Pos != last.Motion.Pos {
		t.Errorf("the car jumped %.2f m, was shown to jump %.2f m, and ends %.3f m off", exactStep, shownStep, last.Shown.Pos.Dist(last.Motion.Pos))
	}
}

func TestShownPosesLieBetweenTicks(t *testing.T) {
	a := yard(t)
	a.do("ann", Impulse("high", geom.Vec3{0, 60, 0}))
	before := a.get("high").Motion.Pos
	a.idle(1)
	if o, _ := a.Object("high", 0.25); o.Shown.Pos.Dist(before.Lerp(o.Motion.Pos, 0.25)) > 1e-9 || o.Motion.Pos == before {
		t.Errorf("from %v to %v it is shown at %v", before, o.Motion.Pos, o.Shown.Pos)
	}
}
