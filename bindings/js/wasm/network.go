//go:build js

package main

import (
	"syscall/js"

	"github.com/baton/baton/bindings/internal/binding"
)

var networks binding.Table[*binding.Network]

type ends struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// networkCalls are those on a simulated network.
var networkCalls = map[string]call{
	"simulate": func(_ binding.Handle, arguments []byte, _ []js.Value) (any, error) {
		var args struct {
			Seed uint64       `json:"seed"`
			Link binding.Link `json:"link"`
		}
		if err := format.Decode(arguments, &args); err != nil {
			return nil, err
		}
		network := binding.NewNetwork(args.Seed)
		if err := network.SetLink("", "", args.Link); err != nil {
			return nil, err
		}
		return networks.Add(network), nil
	},
	"networkJoin": func(handle binding.Handle, arguments []byte, extra []js.Value) (any, error) {
		return on(&networks, func(n *binding.Network, args *peerOptions) (any, error) {
			options, game, err := args.options(extra)
			if err != nil {
				return nil, err
			}
			return game.enter(n.Join(options))
		})(handle, arguments, nil)
	},
	"networkClose": func(handle binding.Handle, _ []byte, _ []js.Value) (any, error) {
		_, err := networks.Remove(handle)
		return nil, err
	},
	"networkLink": on(&networks, func(n *binding.Network, args *struct {
		ends
		Link binding.Link `json:"link"`
	}) (any, error) {
		return nil, n.SetLink(args.From, args.To, args.Link)
	}),
	"advance":   on(&networks, func(n *binding.Network, seconds *float64) (any, error) { return nil, n.Advance(*seconds) }),
	"crash":     on(&networks, func(n *binding.Network, name *string) (any, error) { return nil, n.Crash(*name) }),
	"partition": on(&networks, func(n *binding.Network, names *[]string) (any, error) { n.Partition(*names...); return nil, nil }),
	"cut":       on(&networks, func(n *binding.Network, e *ends) (any, error) { n.Cut(e.From, e.To); return nil, nil }),
	"heal":      on(&networks, func(n *binding.Network, _ *none) (any, error) { n.HealAll(); return nil, nil }),
	"traffic": on(&networks, func(n *binding.Network, e *ends) (any, error) {
		sent := n.Traffic(e.From, e.To)
		return fields{"datagrams": sent.Datagrams, "bytes": sent.Bytes}, nil
	}),
}
