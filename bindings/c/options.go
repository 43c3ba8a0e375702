package main

// #include "glue.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling"
)

func goOptions(from *C.const_options, url string) (binding.Options, error) {
	o, err := load("options", from)
	if err := cmp.Or(err, given("options.name", o.name)); err != nil {
		return binding.Options{}, err
	}
	network, badNetwork := goMeshOptions(o, url)
	config, badConfig := goConfig(o)
	link, badLink := goLink(o.link)
	return binding.Options{Mesh: network, Session: config, Link: link, Focus: goPoint(o.focus)}, cmp.Or(badNetwork, badConfig, badLink)
}

func goMeshOptions(o *C.baton_options, url string) (mesh.Options, error) {
	properties, badProperties := goProperties(&o.properties, o.property_count)
	options := mesh.Options{
		Name: goText(o.name), Token: goText(o.token), RelayLimit: int(o.relay_limit),
		Room: signaling.Request{Match: int(o.match), Create: int(o.create), Code: goText(o.code), Listed: bool(o.listed), Properties: properties},
	}
	servers, err := items("options.ice_servers", &o.ice_servers, o.ice_server_count)
	for _, s := range servers {
		err = cmp.Or(err, given("an ICE server's url", s.url))
		options.ICEServers = append(options.ICEServers,
			mesh.ICEServer{URLs: []string{goText(s.url)}, Username: goText(s.username), Credential: goText(s.credential)})
	}
	switch o.interfaces {
	case C.BATON_INTERFACES_AUTO:
		options.Loopback = binding.IsLoopback(url)
	case C.BATON_INTERFACES_LOOPBACK:
		options.Loopback = true
	case C.BATON_INTERFACES_ALL:
	default:
		err = fmt.Errorf("options.interfaces is %w: %d", baton.ErrRange, o.interfaces)
	}
	return options, cmp.Or(badProperties, err)
}

func goConfig(o *C.baton_options) (baton.Config, error) {
	start, badScene := goScene(o)
	engine, badEngine := goEngine(o)
	p, badPrecision := load("options.precision", o.precision)
	r, badRules := load("options.rules", o.rules)
	var badSmoothing error
	if o.smoothing != C.BATON_SMOOTHING_INTERPOLATE && o.smoothing != C.BATON_SMOOTHING_PREDICT {
		badSmoothing = fmt.Errorf("options.smoothing is %w: %d", baton.ErrRange, o.smoothing)
	}
	config := baton.Config{
		Scene: start, Engine: engine,
		TickRate: int(o.tick_rate), CellSize: float64(o.cell_size), MinHosts: int(o.min_hosts), HostShare: float64(o.host_share),
		FitnessBias: float64(o.fitness_bias), SendRate: float64(o.send_rate), Budget: int(o.budget), UploadLimit: int(o.upload_limit),
		Smoothing: baton.Smoothing(o.smoothing), Delay: binding.Duration(float64(o.delay)),
		Precision: baton.Precision{
			Position: float64(p.position), RotationBits: int(p.rotation_bits), Velocity: float64(p.velocity), Spin: float64(p.spin),
			MaxVelocity: float64(p.max_velocity), MaxSpin: float64(p.max_spin),
		},
		Rules: baton.Rules{
			MaxSpeed: float64(r.max_speed), MaxTeleport: float64(r.max_teleport), MaxAcceleration: float64(r.max_acceleration),
			Reach: float64(r.reach), ClaimRate: int(r.claim_rate), SpawnRate: int(r.spawn_rate), Audit: bool(r.audit),
		},
	}
	setCallbacks(&config, o)
	return config, cmp.Or(badScene, badEngine, badPrecision, badRules, badSmoothing)
}

func goScene(o *C.baton_options) (*scene.Scene, error) {
	switch {
	case o.scene != nil && o.scene_file != nil:
		return nil, errors.New("options has both a scene and a scene_file")
	case o.scene != nil:
		return scene.Parse([]byte(goText(o.scene)))
	case o.scene_file != nil:
		return scene.Load(goText(o.scene_file))
	}
	return nil, nil
}

func setCallbacks(config *baton.Config, o *C.baton_options) {
	if o.on_tick != nil {
		config.OnTick = func() { C.call_on_tick(o) }
	}
	if o.grant != nil {
		config.Grant = func(object *baton.Object, peer string) bool {
			var m memory
			defer m.free()
			return bool(C.call_grant(o, m.text(object.Name()), m.text(peer)))
		}
	}
	if o.validator != nil {
		config.Validator = func(object *baton.Object, move baton.Evidence) baton.Rule {
			var m memory
			defer m.free()
			return baton.Rule(goText(C.call_validator(o, m.text(object.Name()), m.evidence(move))))
		}
	}
}

func goLink(from *C.const_link) (binding.Link, error) {
	l, err := load("link", from)
	return binding.Link{
		Delay: float64(l.delay), Jitter: float64(l.jitter), Loss: float64(l.loss), Duplication: float64(l.duplication), Bandwidth: float64(l.bandwidth),
	}, err
}
