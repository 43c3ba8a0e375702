package view

import (
	"github.com/baton/baton/internal/peer/protocol"
)

// network is how one peer reaches the others.
type network struct {
	Links []link `json:"links"`
	// Hubs are the peers that it knows to forward for others, in a large room.
	Hubs []string `json:"hubs"`
}

type link struct {
	Peer string `json:"peer"`
	// Path is a transport.Path, and Via the peer in between, if there is one.
	Path      string  `json:"path"`
	Via       string  `json:"via"`
	RoundTrip float64 `json:"roundTrip"`
	Loss      float64 `json:"loss"`
}

func networkOf(room protocol.Room, stats protocol.Stats) *network {
	n := &network{Links: []link{}, Hubs: []string{}}
	for _, l := range stats.Links {
		n.Links = append(n.Links, link{l.Peer, l.Path, l.Via, l.RoundTrip, l.Loss})
		if l.Hub {
			n.Hubs = append(n.Hubs, l.Peer)
		}
	}
	if stats.Hub {
		n.Hubs = append(n.Hubs, room.Name())
	}
	return n
}
