package main

// #include "glue.h"
import "C"

import "github.com/baton/baton/bindings/internal/binding"

var networks binding.Table[*network]

type network struct {
	*binding.Network
	turn turn
}

// onNetwork is call, for a function on a simulated network.
func onNetwork(h C.baton_network, body func(*network) error, faults ...error) C.baton_error {
	return call(func() error {
		n, err := networks.Get(binding.Handle(h.handle))
		if err != nil {
			return err
		}
		return n.turn.take(func() error { return body(n) })
	}, faults...)
}

//export baton_go_set_link
func baton_go_set_link(h C.baton_room, from *C.const_link) C.baton_error {
	link, err := goLink(from)
	return onRoom(h, func(r *room) error { return r.SetLink(link) }, given("link", from), err)
}

//export baton_go_simulate
func baton_go_simulate(seed C.uint64_t, out *C.baton_network) C.baton_error {
	return call(func() error {
		out.handle = C.uint32_t(networks.Add(&network{Network: binding.NewNetwork(uint64(seed))}))
		return nil
	}, given("network", out))
}

//export baton_go_network_close
func baton_go_network_close(h C.baton_network) C.baton_error {
	return call(func() error {
		_, err := networks.Remove(binding.Handle(h.handle))
		return err
	})
}

//export baton_go_network_join
func baton_go_network_join(h C.baton_network, from *C.const_options, out *C.baton_room) C.baton_error {
	return onNetwork(h, func(n *network) error {
		options, err := goOptions(from, "")
		if err != nil {
			return err
		}
		made, err := n.Join(options)
		if err == nil {
			*out = open(made, options, &n.turn)
		}
		return err
	}, given("options", from), given("room", out))
}

//export baton_go_network_advance
func baton_go_network_advance(h C.baton_network, seconds C.double) C.baton_error {
	return onNetwork(h, func(n *network) error { return n.Advance(float64(seconds)) })
}

//export baton_go_network_set_link
func baton_go_network_set_link(h C.baton_network, from, to *C.const_char, conditions *C.const_link) C.baton_error {
	link, err := goLink(conditions)
	return onNetwork(h, func(n *network) error { return n.SetLink(goText(from), goText(to), link) }, given("link", conditions), err)
}

//export baton_go_network_cut
func baton_go_network_cut(h C.baton_network, a, b *C.const_char) C.baton_error {
	return onNetwork(h, func(n *network) error { n.Cut(goText(a), goText(b)); return nil }, given("a", a), given("b", b))
}

//export baton_go_network_heal
func baton_go_network_heal(h C.baton_network) C.baton_error {
	return onNetwork(h, func(n *network) error { n.HealAll(); return nil })
}

//export baton_go_network_crash
func baton_go_network_crash(h C.baton_network, peer *C.const_char) C.baton_error {
	return onNetwork(h, func(n *network) error { return n.Crash(goText(peer)) }, given("peer", peer))
}
