//go:build js

package main

import (
	"syscall/js"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling"
)

// peerOptions are the PeerOptions of types/options.d.ts, but for the scene and the functions.
type peerOptions struct {
	Name        string      `json:"name" is:"required"`
	Engine      string      `json:"engine" oneof:"none"`
	Focus       *baton.Vec3 `json:"focus"`
	TickRate    int         `json:"tickRate"`
	CellSize    float64     `json:"cellSize"`
	MinHosts    int         `json:"minHosts"`
	HostShare   float64     `json:"hostShare"`
	Precision   precision   `json:"precision"`
	Rules       rules       `json:"rules"`
	Fitness     *float64    `json:"fitness"`
	SendRate    float64     `json:"sendRate"`
	Budget      int         `json:"budget"`
	UploadLimit int         `json:"uploadLimit"`
	Smoothing   string      `json:"smoothing" oneof:"interpolate,predict"`
	Delay       float64     `json:"delay"`
}

type precision struct {
	Position     float64 `json:"position"`
	RotationBits int     `json:"rotationBits"`
	Velocity     float64 `json:"velocity"`
	Spin         float64 `json:"spin"`
	MaxVelocity  float64 `json:"maxVelocity"`
	MaxSpin      float64 `json:"maxSpin"`
}

type rules struct {
	MaxSpeed        float64 `json:"maxSpeed"`
	MaxTeleport     float64 `json:"maxTeleport"`
	MaxAcceleration float64 `json:"maxAcceleration"`
	Reach           float64 `json:"reach"`
	ClaimRate       int     `json:"claimRate"`
	SpawnRate       int     `json:"spawnRate"`
	Audit           bool    `json:"audit"`
}

// options takes the scene's file, if there is one, and the game's callbacks from extra.
func (o *peerOptions) options(extra []js.Value) (options binding.Options, game *game, err error) {
	config := baton.Config{
		TickRate: o.TickRate, CellSize: o.CellSize, MinHosts: o.MinHosts, HostShare: o.HostShare,
		Precision: baton.Precision(o.Precision), Rules: baton.Rules(o.Rules),
		SendRate: o.SendRate, Budget: o.Budget, UploadLimit: o.UploadLimit, Delay: binding.Duration(o.Delay),
	}
	if o.Fitness != nil {
		if err := check.Within("fitness", *o.Fitness, 0, 1); err != nil {
			return options, nil, err
		}
		config.FitnessBias = *o.Fitness - 0.5
	}
	if o.Smoothing == "predict" {
		config.Smoothing = baton.Predict
	}
	if o.Engine == "none" {
		config.Engine = baton.NoPhysics()
	}
	if file := extra[0]; file.Truthy() {
		config.Scene, err = parseScene(file.String())
	}
	game = hook(&config, extra[1])
	return binding.Options{Mesh: mesh.Options{Name: o.Name}, Session: config, Focus: o.Focus}, game, err
}

// joinOptions add what a real network needs.
type joinOptions struct {
	peerOptions
	URL        string       `json:"url"`
	Match      int          `json:"match"`
	Create     int          `json:"create"`
	Code       string       `json:"code"`
	Listed     bool         `json:"listed"`
	Properties properties   `json:"properties"`
	Token      string       `json:"token"`
	ICEServers []iceServer  `json:"iceServers"`
	RelayLimit int          `json:"relayLimit"`
	Link       binding.Link `json:"link"`
}

type iceServer struct {
	URLs       []string `json:"urls" is:"required"`
	Username   string   `json:"username"`
	Credential string   `json:"credential"`
}

func (o *joinOptions) options(extra []js.Value) (binding.Options, *game, error) {
	options, game, err := o.peerOptions.options(extra)
	if err != nil {
		return options, nil, err
	}
	wanted, err := textsOf(o.Properties)
	options.Link, options.Mesh.Token, options.Mesh.RelayLimit = o.Link, o.Token, o.RelayLimit
	options.Mesh.Room = signaling.Request{Match: o.Match, Create: o.Create, Code: o.Code, Listed: o.Listed, Properties: wanted}
	for _, server := range o.ICEServers {
		options.Mesh.ICEServers = append(options.Mesh.ICEServers, mesh.ICEServer(server))
	}
	return options, game, err
}
