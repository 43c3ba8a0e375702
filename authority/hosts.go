package authority

// Hosts are the sitting candidates, in any order. They share out the world by
// rendezvous hashing, so a host that comes, goes or changes its capacity moves
// only its own share.
type Hosts []Candidate

// Place is a patch of the world. The loose objects in it share a host.
type Place [3]int64

// Of returns the host of a place, or zero if there are no hosts.
func (h Hosts) Of(place Place) PeerID {
	return h.draw(mix(mix(mix(uint64(place[0]))^uint64(place[1]))^uint64(place[2])), 0)
}

// Heir returns the host that adopts a peer's objects if it falls silent, or
// zero if there is none. It goes by peer and not by place, because those who
// are left may not agree on where a far object was.
func (h Hosts) Heir(of PeerID) PeerID { return h.draw(mix(uint64(of)), of) }

// draw gives each host one ticket for each unit of capacity, and picks the highest.
func (h Hosts) draw(key uint64, except PeerID) PeerID {
	var winner PeerID
	var highest uint64
	for _, host := range h {
		if host.ID == except {
			continue
		}
		ticket := key ^ uint64(host.ID)
		for range host.Capacity {
			if ticket = mix(ticket); ticket >= highest {
				winner, highest = host.ID, ticket
			}
		}
	}
	return winner
}
