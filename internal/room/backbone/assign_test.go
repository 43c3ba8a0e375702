package backbone

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
)

func TestNoHubTakesMoreThanItsSeatsWhileAnotherHasOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) authority.PeerID {
			return authority.PeerID(rapid.Uint64Min(1).Draw(t, "id"))
		}), 2, 60, rapid.ID).Draw(t, "peers")
		hubs := rapid.IntRange(1, len(ids)/2).Draw(t, "hubs")
		clients, total := ids[hubs:], 0
		var seats []seat
		for _, id := range ids[:hubs] {
			seats = append(seats, seat{id, rapid.IntRange(minClients, maxClients).Draw(t, "seats")})
			total += seats[len(seats)-1].free
		}
		load := map[authority.PeerID]int{}
		for _, client := range clients[:min(len(clients), total)] {
			load[hubOf(client, clients, slices.Clone(seats))]++
		}
		for _, s := range seats {
			if load[s.hub] > s.free || load[0] > 0 {
				t.Fatalf("the loads are %v, and the seats %v", load, seats)
			}
		}
		if hubOf(clients[len(clients)-1], clients, seats) == 0 {
			t.Fatal("the last client has no hub")
		}
	})
}

func TestClosestApproach(t *testing.T) {
	for _, c := range []struct {
		offset, vel geom.Vec3
		want        float64
	}{
		{geom.Vec3{100, 0, 0}, geom.Vec3{}, 100},
		{geom.Vec3{100, 0, 0}, geom.Vec3{80, 0, 0}, 100},
		{geom.Vec3{100, 0, 3}, geom.Vec3{-80, 0, 0}, 3},
		{geom.Vec3{300, 0, 0}, geom.Vec3{-80, 0, 0}, 300 - 80*lookAhead},
	} {
		if got := closestApproach(c.offset, c.vel); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
