package backbone

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

func TestAChangeOfReachIsSmallAndRebuildsTheList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lists [3]packet.Reach // in both, only before, only after
		for id, list := range rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "lists") {
			lists[list] = append(lists[list], authority.PeerID(id))
		}
		before, after := slices.Concat(lists[0], lists[1]), slices.Concat(lists[0], lists[2])
		slices.Sort(before)
		slices.Sort(after)
		change := difference(before, after)
		if got := difference(before, change); !slices.Equal(got, after) || len(change) != len(lists[1])+len(lists[2]) {
			t.Fatalf("%v changed by %v is %v, not %v", before, change, got, after)
		}
	})
}
