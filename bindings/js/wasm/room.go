//go:build js

package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"syscall/js"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling"
)

var rooms binding.Table[*binding.Room]

// roomCalls are those on a room as a whole.
var roomCalls = map[string]call{
	"join": func(_ binding.Handle, arguments []byte, extra []js.Value) (any, error) {
		var args joinOptions
		if err := format.Decode(arguments, &args); err != nil {
			return nil, err
		}
		options, game, err := args.options(extra)
		if err != nil {
			return nil, err
		}
		return game.enter(binding.Join(args.URL, options))
	},
	"forget": func(handle binding.Handle, _ []byte, _ []js.Value) (any, error) {
		_, err := rooms.Remove(handle)
		return nil, err
	},
	"update":  on(&rooms, func(r *binding.Room, _ *none) (any, error) { return update(r) }),
	"leave":   on(&rooms, func(r *binding.Room, _ *none) (any, error) { r.Leave(); return nil, nil }),
	"info":    on(&rooms, func(r *binding.Room, _ *none) (any, error) { return infoOf(r.Info()), nil }),
	"setLink": on(&rooms, func(r *binding.Room, link *binding.Link) (any, error) { return nil, r.SetLink(*link) }),
	"contacts": on(&rooms, func(r *binding.Room, watch *bool) (any, error) {
		r.WatchContacts(*watch)
		return nil, nil
	}),
	"changeRoom": on(&rooms, func(r *binding.Room, change *struct {
		Closed     *bool      `json:"closed"`
		Listed     *bool      `json:"listed"`
		Properties properties `json:"properties"`
	}) (any, error) {
		texts, err := textsOf(change.Properties)
		if err != nil {
			return nil, err
		}
		return nil, r.ChangeRoom(signaling.Change{Closed: change.Closed, Listed: change.Listed, Properties: texts})
	}),
	"body": on(&rooms, func(r *binding.Room, id *binding.ID) (any, error) { return r.Object(*id).Body(), nil }),
	"joints": on(&rooms, func(r *binding.Room, id *binding.ID) (any, error) {
		joints := map[string]json.RawMessage{}
		for name, joint := range r.Object(*id).Joints() {
			// Only a body knows how a scene file spells a joint.
			body, err := baton.Body{Point: true, Joints: []scene.Joint{joint}}.MarshalJSON()
			if err != nil {
				return nil, err
			}
			list := strictjson.Member(body, "joints")
			joints[name] = list[1 : len(list)-1]
		}
		return joints, nil
	}),
	"peers":  fact(func(s *baton.Session, _ *none) any { return s.Peers() }),
	"hosts":  fact(func(s *baton.Session, _ *none) any { return s.Hosts() }),
	"rules":  fact(func(s *baton.Session, _ *none) any { return rules(s.Rules()) }),
	"values": fact(func(s *baton.Session, player *string) any { return s.PlayerValues(*player).All() }),
	"stats":  ask(func(_ *binding.Room, s *baton.Session, _ *none) (any, error) { return statsOf(s.Stats()), nil }),
	"find":   ask(func(r *binding.Room, s *baton.Session, name *string) (any, error) { return r.ID(s.Object(*name)), nil }),
}

// fact makes a call that is answered even once the room has ended.
func fact[Args any](read func(*baton.Session, *Args) any) call {
	return on(&rooms, func(r *binding.Room, args *Args) (any, error) {
		if r.Session() == nil {
			return nil, baton.ErrNotReady
		}
		return read(r.Session(), args), nil
	})
}

// waitingCalls wait for the network.
var waitingCalls = map[string]call{
	"close": func(handle binding.Handle, _ []byte, _ []js.Value) (any, error) {
		room, err := rooms.Get(handle)
		if err != nil {
			return nil, err
		}
		return nil, room.Close()
	},
	"listRooms": listRooms,
	"loadScene": loadScene,
}

func listRooms(_ binding.Handle, arguments []byte, _ []js.Value) (any, error) {
	var args struct {
		URL        string     `json:"url"`
		Properties properties `json:"properties"`
		Token      string     `json:"token"`
	}
	if err := format.Decode(arguments, &args); err != nil {
		return nil, err
	}
	wanted, err := textsOf(args.Properties)
	if err != nil {
		return nil, err
	}
	found, err := binding.ListRooms(context.Background(), args.URL, signaling.ListOptions{Properties: wanted, Token: args.Token})
	list := []roomInfo{}
	for _, room := range found {
		list = append(list, infoOf(room))
	}
	return list, err
}

// properties are a room's, as they are decoded.
type properties = map[string]json.RawMessage

// textsOf keeps nil apart from empty, since only that leaves a room's properties as they are.
func textsOf(from properties) (map[string]string, error) {
	if from == nil {
		return nil, nil
	}
	texts := map[string]string{}
	for name, value := range from {
		var text string
		if json.Unmarshal(value, &text) != nil {
			return nil, strictjson.At(errors.New("want text in quotes"), "properties", name)
		}
		texts[name] = text
	}
	return texts, nil
}

type roomInfo struct {
	Room       string            `json:"room"`
	Peers      int               `json:"peers"`
	Size       int               `json:"size"`
	Listed     bool              `json:"listed"`
	Closed     bool              `json:"closed"`
	Properties map[string]string `json:"properties"`
}

func infoOf(room signaling.Room) roomInfo {
	info := roomInfo{room.Name, room.Peers, room.Size, room.Listed, room.Closed, map[string]string{}}
	maps.Copy(info.Properties, room.Properties)
	return info
}

// fields are a JavaScript object's.
type fields = map[string]any

func statsOf(stats baton.Stats) fields {
	links := []fields{}
	for _, l := range stats.Links {
		links = append(links, fields{
			"peer": l.Peer, "path": l.Path, "via": l.Via, "linked": l.Linked, "near": l.Near,
			"rtt": l.RoundTrip.Seconds(), "jitter": l.Jitter.Seconds(), "loss": l.Loss, "rate": float64(l.Rate) / 1000,
			"bytesSent": l.BytesSent, "bytesReceived": l.BytesReceived, "packetsLost": l.PacketsLost, "packetsMissed": l.PacketsMissed,
			"delay": l.Delay.Seconds(), "latePackets": l.LatePackets, "extrapolated": l.Extrapolated,
			"correction": l.Correction, "maxCorrection": l.MaxCorrection,
		})
	}
	return fields{"tick": stats.Tick, "tickTime": stats.TickTime.Seconds(), "load": stats.Load, "hub": stats.Hub, "owned": stats.Owned, "links": links}
}
