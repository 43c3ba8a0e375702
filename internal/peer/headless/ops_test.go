package headless

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling"
)

type noLobby struct{}

func (noLobby) Room() signaling.Room              { return signaling.Room{} }
func (noLobby) ChangeRoom(signaling.Change) error { return nil }

// converse plays a script with a peer that is alone. Each line that starts with >
// is an op, and is given 0.3 s. Each other is a pattern that must follow in the output.
func converse(t *testing.T, mode Mode, script string) {
	world, err := scene.Parse([]byte(`{"values":{"score":1},"bodies":[
		{"name":"floor","box":[100,1,100],"pos":[0,-0.5,0],"mass":0},
		{"name":"me","capsule":{"radius":0.3,"length":1.2},"mass":80,"pos":[9,0.9,0],"character":{}},
		{"name":"car","box":[2,1,4],"mass":1200,"pos":[0,1,0],"vehicle":{"seats":[[0,1,0]]}},
		{"name":"ball","sphere":0.5,"mass":1,"pos":[-9,3,0],"no_gravity":true,"data":"gold"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		room, err := open(netsim.New(1).Join("a"), Options{Mode: mode, Players: 1, Session: baton.Config{Scene: world}})
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		server, done := protocol.NewServer(room, noLobby{}), make(chan error)
		client := server.Attach(&out)
		go func() { done <- server.Run(t.Context()) }()
		var patterns []string
		for line := range strings.Lines(strings.TrimSpace(script)) {
			if op, isOp := strings.CutPrefix(strings.TrimSpace(line), ">"); isOp {
				client.Do([]byte(op))
				time.Sleep(300 * time.Millisecond)
			} else {
				patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*"))
			}
		}
		server.Quit()
		if ran, closed := <-done, client.Close(); ran != nil || closed != nil {
			t.Fatal(ran, closed)
		}
		for line := range strings.Lines(out.String()) {
			if len(patterns) > 0 && regexp.MustCompile(patterns[0]).MatchString(line) && json.Valid([]byte(line)) {
				patterns = patterns[1:]
			} else if strings.Contains(line, `"event":"error"`) {
				t.Error(line)
			}
		}
		if len(patterns) > 0 {
			t.Errorf("no %s in\n%s", patterns[0], &out)
		}
	})
}

func TestTheOpsOnValuesLootQuestionsAndSaving(t *testing.T) {
	converse(t, State, `
		> {"op":"put","key":"round","value":{ "n": 2 }}
		{"event":"value","key":"round","value":{"n":2},"peer":"a"}
		> {"op":"add","key":"round","amount":1}
		it is not a number","op":"add"}
		> {"op":"add","key":"score","amount":0.5}
		> {"op":"add","key":"kills","amount":1,"player":"a"}
		> {"op":"put","key":"round","value":null}
		{"event":"value","key":"round","value":null
		> {"op":"state"}
		"values":{"score":1.5},"players":{"a":{"kills":1}}
		> {"op":"take","object":"ball"}
		{"event":"taken","object":"ball","peer":"a","data":"gold"}
		{"event":"despawned","object":"ball"}
		> {"op":"ask","to":"a","data":"?","id":[7]}
		{"event":"asked","from":"a","question":1,"data":"?"}
		> {"op":"answer","question":1,"data":"!"}
		{"event":"answered","from":"a","data":"!","id":[7]}
		> {"op":"ask","to":"a","data":"?","timeout":0.1}
		{"event":"answered","from":"a","error":"time ran out
		> {"op":"save"}
		{"event":"saved","scene":{"version":1,…"values":{"score":1.5},"saved_from":…}}`)
}

func TestTheOpsOnBodies(t *testing.T) {
	converse(t, State, `
		> {"op":"cast","from":[-9,9,0],"to":[-9,0,0]}
		{"event":"hit","object":"ball","pos":[-9,3.5,0],"normal":[0,1,0]
		> {"op":"cast","from":[-9,9,0],"to":[-9,2,0],"sphere":0.5,"ignore":["ball"]}
		{"event":"hit"}
		> {"op":"overlap","pos":[-9,3,0],"box":[1,1,1]}
		{"event":"overlaps","objects":["ball"]}
		> {"op":"attach","object":"me","to":"ball","pos":[0,2,0]}
		{"event":"attached","object":"me","parent":"ball"}
		> {"op":"sit","object":"me","to":"car","seat":0}
		> {"op":"state","objects":["me"]}
		"parent":"car","seat":0
		> {"op":"detach","object":"me"}
		{"event":"detached","object":"me"}
		> {"op":"joint","object":"ball","id":"rope","joint":{"type":"distance","to":"car"}}
		joint: a distance joint needs
		> {"op":"joint","object":"ball","id":"rope","joint":{"type":"distance","to":"car","limits":[0,20]}}
		> {"op":"bodies","objects":["ball"]}
		"joints":[{"type":"distance"
		> {"op":"joint","object":"ball","id":"rope","joint":null}
		{"event":"joint_removed","object":"ball","id":"rope"}
		> {"op":"contacts","objects":["ball"]}
		> {"op":"force","object":"ball","force":[0,-90,0]}
		{"event":"contact",…"ball"…"began":true,"sensor":false,"mine":true,…"impulse":
		> {"op":"force","object":"ball"}
		> {"op":"blast","pos":[-9,0,0],"radius":2,"impulse":9}
		{"event":"contact",…"began":false`)
}

func TestEveryModeWalksAndPushes(t *testing.T) {
	for mode, claim := range map[Mode]string{State: "grab", Rollback: "enter"} {
		converse(t, mode, `
			> {"op":"`+claim+`","object":"me"}
			> {"op":"walk","object":"me","vel":[0,0,2]}
			> {"op":"state","objects":["me"]}
			"grounded":true…"vel":[0,0,2]
			> {"op":"walk","object":"me","vel":[0,0,0],"jump":5}
			> {"op":"state","objects":["me"]}
			"grounded":false
			> {"op":"walk","object":"car","vel":[0,0,0]}
			not a character
			> {"op":"push","object":"ball","impulse":[1,0,0],"twist":[0,1,0]}
			> {"op":"state","objects":["ball"]}
			"vel":[1,0,0],"spin":[0,10`)
	}
}
