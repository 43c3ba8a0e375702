package roomtest_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// valuesAre waits until every peer has just these values of a player's, or of the room's.
func (r room) valuesAre(limit time.Duration, player, want string) {
	r.t.Helper()
	r.until(limit, func() error {
		for _, p := range r.Peers {
			if got, _ := json.Marshal(p.PlayerValues(player).All()); string(got) != want {
				return fmt.Errorf("%s has %.200s, want %s", p.Name(), got, want)
			}
		}
		return nil
	})
}

func TestAdditionsCountThroughASplitAndACrash(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor()
		config.Scene.Values = map[string]json.RawMessage{"score": []byte("100"), "old": []byte("true")}
		r := gather(t, seed, config, "abcd")
		a, b, c, d := r.Peers[0], r.Peers[1], r.Peers[2], r.Peers[3]
		r.Net.Partition("a", "b")
		r.must(a.Values().Put("round", 1), b.Values().Put("old", nil))
		for range 10 {
			r.must(a.Values().Add("score", 0.1), b.Values().Add("score", 1), d.Values().Add("score", 10))
			r.Run(time.Second)
		}
		r.must(c.Values().Put("round", 2))
		r.Crash(d) // only c has its points
		r.Net.HealAll()
		r.valuesAre(8*time.Second, "", `{"round":2,"score":211}`)

		// A Put replaces only what its author has seen.
		r.must(a.Values().Put("score", 0), b.Values().Add("score", 1))
		r.valuesAre(time.Second, "", `{"round":2,"score":1}`)
		changes := c.Seen(baton.ValueChanged)
		last := changes[len(changes)-1]
		r.must(unless(last.Key == "score" && string(last.Data) == "1", "the last event is %+v", last))
	})
}

func TestANewcomerHasTheValuesWhenItIsReady(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		a, b := r.Peers[0], r.Peers[1]
		for i := range 300 {
			r.must(a.Values().Put(fmt.Sprint("key", i), strings.Repeat("x", 100)))
		}
		r.must(a.PlayerValues("b").Put("team", "red"), b.PlayerValues("b").Add("kills", 2))
		r.valuesAre(5*time.Second, "b", `{"kills":2,"team":"red"}`)
		r.Crash(b)
		r.Run(8 * time.Second)
		b = r.Join("b", withoutScene)
		r.until(10*time.Second, func() error { return unless(b.Ready(), "b is not ready") })
		r.valuesAre(0, "b", `{"kills":2,"team":"red"}`)
		r.must(unless(len(b.Values().All()) == 300 && b.Seen(baton.ValueChanged) == nil, "b has %d values", len(b.Values().All())))

		r.Quit(b)
		r.Run(time.Second)
		for range 310 {
			r.Step(time.Second)
		}
		r.valuesAre(0, "b", `{}`)
	})
}

func TestValuesHaveLimits(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "a")
	values := r.Peers[0].Values()
	r.must(values.Put("text", "x"))
	r.refuse(values.Add("text", 1), baton.ErrUnsuitable)
	r.refuse(values.Put("func", t.Fail), baton.ErrUnsuitable)
	r.refuse(values.Add("sum", 1e13), baton.ErrRange)
	r.refuse(values.Put("", 1), baton.ErrRange)
	r.refuse(values.Put(strings.Repeat("k", baton.MaxKey+1), 1), baton.ErrRange)
	r.refuse(values.Put("long", strings.Repeat("x", baton.MaxValue)), baton.ErrRange)
	r.refuse(r.Peers[0].PlayerValues("nobody").Put("team", 1), baton.ErrUnknown)
	for i := range baton.MaxValues + 100 {
		r.must(values.Add(fmt.Sprint("passing", i), 1), values.Put(fmt.Sprint("passing", i), nil))
	}
	for i := range baton.MaxValues - 1 {
		r.must(values.Put(fmt.Sprint(i), i))
	}
	r.refuse(values.Put("one more", 1), baton.ErrFull)
	r.must(values.Put("text", nil), values.Put("one more", 1))
}

func TestAnIdleRoomSendsNothingAboutItsValues(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "abc")
	r.Net.SetConditions(roomsim.Good)
	r.Run(5 * time.Second)
	before := r.kbits("a", "b", 4*time.Second) + r.kbits("a", "c", 4*time.Second)
	r.must(r.Peers[0].Values().Put("round", 1))
	r.Run(3 * time.Second)
	after := r.kbits("a", "b", 4*time.Second) + r.kbits("a", "c", 4*time.Second)
	r.must(unless(after < before+1, "%.1f kbit/s, and %.1f before there was a value", after, before))
}

func withLoot(n int) baton.Config {
	var loot []baton.Body
	for i := range n {
		loot = append(loot, crate(fmt.Sprint("loot", i), 3*float64(i), 0.5, 0))
	}
	return onFloor(loot...)
}

// allTaken waits until every peer has heard of n winners, and checks that they are the same.
func (r room) allTaken(limit time.Duration, n int) time.Duration {
	r.t.Helper()
	story := func(p *peer) (lines []string) {
		for _, e := range p.Seen(baton.Taken) {
			lines = append(lines, e.Object+" "+e.Peer)
		}
		return slices.Sorted(slices.Values(lines))
	}
	return r.until(limit, func() error {
		for _, p := range r.Peers {
			if got := story(p); len(got) != n || !slices.Equal(got, story(r.Peers[0])) || p.Object("loot0") != nil {
				return fmt.Errorf("%s heard %v, and %s %v", p.Name(), got, r.Peers[0].Name(), story(r.Peers[0]))
			}
		}
		return nil
	})
}

func TestLootThatAllWantAtOnceGoesToOne(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, withLoot(10), "abc")
		for i := range 10 {
			for _, p := range r.Peers {
				r.must(p.Take(fmt.Sprint("loot", i)))
			}
		}
		t.Log(r.allTaken(time.Second, 10))
	})
}

func TestLootIsNotDoubledByASplitThatElectsNewHosts(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := withLoot(2)
		config.MinHosts = 3
		r := gather(t, seed, config, "abcdefg")
		hosts := r.Peers[0].Hosts()
		others := slices.DeleteFunc(r.Peers[0].Peers(), func(name string) bool { return slices.Contains(hosts, name) })
		r.Net.Partition(hosts[0], others[0], others[1], others[2])
		minority, majority := r.Peer(others[0]), r.Peer(others[3])
		r.Run(8 * time.Second)
		r.must(minority.Take("loot0"), majority.Take("loot0"), minority.Take("loot1"))
		r.Run(3 * time.Second)
		r.must(unless(len(minority.Hosts()) == 3 && minority.Seen(baton.Taken) == nil, "hosts %v", minority.Hosts()))
		r.must(unless(len(majority.Seen(baton.Taken)) == 1, "the side with most hosts is held up"))
		r.Net.HealAll()
		r.allTaken(10*time.Second, 2)
	})
}

func TestALastingSplitLetsBothSidesTakeAndSaysSo(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, withLoot(1), "ab")
	a, b := r.Peers[0], r.Peers[1]
	r.Net.Partition("a")
	r.must(a.Take("loot0"), b.Take("loot0"))
	r.each(15*time.Second, func() error { return unless(a.Object("loot0") != nil && b.Object("loot0") != nil, "taken too soon") })
	r.Run(3 * time.Second)
	r.must(unless(a.Object("loot0") == nil && b.Object("loot0") == nil, "still waiting"))
	r.Net.HealAll()
	r.until(10*time.Second, func() error {
		told := slices.ContainsFunc(slices.Concat(a.Events, b.Events), func(e baton.Event) bool { return errors.Is(e.Err, baton.ErrTaken) })
		return unless(told, "nobody is told")
	})
}

func TestTakingWhatIsDespawnedIsRefused(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, withLoot(1), "abc")
	r.must(r.Peers[1].Despawn("loot0"), r.Peers[2].Despawn("loot0"), r.Peers[0].Take("loot0"))
	r.Run(time.Second)
	refusals := r.Peers[0].Seen(baton.Refused)
	r.must(unless(len(refusals) == 1 && errors.Is(refusals[0].Err, baton.ErrUnknown), "got %v", refusals))
}

func TestAQuestionGetsOneAnswerOrOneError(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		r.OnUpdate = func(p *peer, events []baton.Event) {
			for _, e := range events {
				if e.Kind == baton.Asked && string(e.Data) == "name?" {
					r.must(p.Answer(e.Question, []byte(p.Name())))
					r.refuse(p.Answer(e.Question, nil), baton.ErrUnknown)
				}
			}
		}
		ask := func(p *peer, text string, timeout time.Duration) uint64 {
			question, err := a.Ask(p.Name(), []byte(text), timeout)
			r.must(err)
			return question
		}
		r.Crash(c)
		own, other, late, left := ask(a, "name?", time.Second), ask(b, "name?", time.Second), ask(b, "?", time.Second), ask(c, "?", time.Minute)
		r.Run(2 * time.Second)
		r.must(b.Answer(b.Seen(baton.Asked)[1].Question, nil))
		r.Run(8 * time.Second)

		answers := a.Seen(baton.Answered)
		r.must(unless(len(answers) == 4, "got %v", answers))
		for _, e := range answers {
			text, err := map[uint64]string{own: "a", other: "b"}[e.Question], map[uint64]error{late: baton.ErrTimeout, left: baton.ErrUnknown}[e.Question]
			r.must(unless(string(e.Data) == text && errors.Is(e.Err, err), "got %+v", e))
		}
		_, err := a.Ask("c", nil, time.Second)
		r.refuse(err, baton.ErrUnknown)
	})
}

func (r room) save(p *peer) baton.Event {
	r.t.Helper()
	before := len(p.Seen(baton.Saved))
	r.must(p.Save())
	r.until(10*time.Second, func() error { return unless(len(p.Seen(baton.Saved)) > before, "no answer") })
	return p.Seen(baton.Saved)[before]
}

func TestASavedRoomResumes(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		tied := crate("tied", 5, 0.5, 0)
		tied.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "gone", Limits: &[2]float64{0, 9}}}
		r := gather(t, seed, onFloor(crate("far", 1500, 0.5, 1500), crate("gone", 0, 0.5, 0), tied), "abc")
		a, b := r.Peers[0], r.Peers[1]
		avatar, place := crate("avatar", 9, 0.5, 9), baton.Vec3{1400, 0.5, 1500}
		avatar.Transient = true
		r.must(a.Focus(baton.Vec3{-1500, 0, -1500}), a.Values().Add("score", 3), b.Despawn("gone"), b.Spawn(avatar), b.Grab("far"))
		r.Run(2 * time.Second)
		r.must(b.Teleport("far", baton.State{Motion: baton.Motion{Pos: place}, Word: 7, Data: []byte{0xff, 0}}))
		r.Run(time.Second)

		saved := r.save(a)
		file, err := saved.Scene.MarshalJSON()
		r.must(saved.Err, err)
		parsed, err := scene.Parse(file)
		r.must(err)
		resumed := gather(t, seed, baton.Config{Scene: parsed}, "de")
		resumed.valuesAre(0, "", `{"score":3}`)
		far := resumed.Peers[1].Object("far").State()
		r.must(unless(len(parsed.Bodies) == 3 && far.Pos.Dist(place) < 0.01 && far.Word == 7 && string(far.Data) == "\xff\x00", "%s", file))

		// The save waits for the heir of an owner that has crashed.
		r.Crash(b)
		saved = r.save(a)
		i := slices.IndexFunc(saved.Scene.Bodies, func(body baton.Body) bool { return body.Name == "far" })
		r.must(cmp.Or(saved.Err, unless(saved.Scene.Bodies[i].Pos.Dist(place) < 0.01, "it is at %v", saved.Scene.Bodies[i].Pos)))
	})
}

func TestARoomTakesNothingFromItsOwnSave(t *testing.T) {
	for _, apart := range []time.Duration{0, 10 * time.Second} {
		r := gather(t, 1, baton.Config{}, "ab")
		a := r.Peers[0]
		r.must(a.Spawn(scene.Floor("floor", 400)), a.Spawn(crate("coin", 0, 0.5, 0)), a.Values().Add("score", 10))
		r.Run(time.Second)
		saved := r.save(r.Peers[1]).Scene
		r.must(a.Take("coin"))
		r.Run(15 * time.Second)

		if apart > 0 {
			r.Net.Isolate("keeper")
		}
		keeper := r.Join("keeper", func(c *baton.Config) { c.Scene = saved })
		r.Run(apart)
		r.Net.HealAll()
		r.Run(10 * time.Second)
		r.valuesAre(0, "", `{"score":10}`)
		r.must(unless(apart > 0 || a.Object("coin") == nil && len(keeper.Seen(baton.Problem)) == 0, "the save was loaded or refused"))
	}
}

func TestAPeerHearsWhenAnOlderRoomDisplacesItsScene(t *testing.T) {
	r := gather(t, 1, onFloor(), "a")
	r.Run(2 * time.Second)
	r.Net.Isolate("keeper")
	keeper := r.Join("keeper", func(c *baton.Config) { c.Scene = onFloor(crate("house", 0, 0.5, 0)).Scene })
	r.Run(10 * time.Second)
	r.must(unless(keeper.Ready(), "the keeper has not founded a room"))
	r.Net.HealAll()
	r.until(10*time.Second, func() error {
		told := slices.ContainsFunc(keeper.Seen(baton.Problem), func(e baton.Event) bool { return errors.Is(e.Err, baton.ErrOtherScene) })
		return unless(told, "the keeper was not told")
	})
}

func TestAWriteDatedAtTheEndOfTimeFreezesNothing(t *testing.T) {
	r := gather(t, 1, onFloor(), "abc")
	write := packet.Write{Time: math.MaxInt64, Author: math.MaxUint32, Value: "1"}
	newLiar(r.Peers[0].Session).Tell("", packet.Registers{{Key: packet.Key{Name: "round"}, Write: write}})
	r.Run(time.Second)
	r.must(r.Peers[1].Values().Put("round", 2))
	r.valuesAre(5*time.Second, "", `{"round":2}`)
}

func TestANewcomerWaitsForHostsThatItNeverMet(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("coin", 0, 0.5, 0)), "abc")
		late := r.Join("d")
		r.Net.Partition("a", "b")
		r.until(8*time.Second, func() error { return unless(late.Ready(), "it is not ready") })
		r.Quit(r.Peer("c"))
		r.must(late.Take("coin"), r.Peer("a").Take("coin"))
		r.Run(6 * time.Second)
		r.must(unless(len(late.Seen(baton.Taken)) == 0, "it has won alone"), unless(len(r.Peer("a").Seen(baton.Taken)) == 1, "most hosts could not take it"))
	})
}

func TestANewcomerCannotGrantItselfLoot(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("coin", 0, 0.5, 0)), "ab")
		pause(r, r.Peer("a"), 2*time.Second)
		late := r.Join("c")
		r.until(10*time.Second, func() error { return unless(late.Ready(), "it is not ready") })
		r.Net.Isolate("c")
		r.must(late.Take("coin"))
		r.Run(5 * time.Second)
		r.must(unless(len(late.Seen(baton.Taken)) == 0, "it has won alone"))
	})
}
