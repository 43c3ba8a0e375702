package bvh

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/physics/internal/qmath"
)

func drawBox(t *rapid.T) Box {
	draw := func(low, high int64) qmath.Vec {
		part := rapid.Int64Range(low*qmath.Metre, high*qmath.Metre)
		return qmath.Vec{X: part.Draw(t, "x"), Y: part.Draw(t, "y"), Z: part.Draw(t, "z")}
	}
	corner := draw(-20, 20)
	return Around(corner, corner.Add(draw(0, 20)))
}

func TestATreeFindsWhatASearchOfAllWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tree Tree
		var leaves [40]int32
		var boxes [len(leaves)]Box
		for range 100 {
			item := rapid.IntRange(0, len(leaves)-1).Draw(t, "item")
			switch boxes[item] = drawBox(t); {
			case leaves[item] == none:
				leaves[item] = tree.Insert(boxes[item], int32(item))
			case rapid.Bool().Draw(t, "move"):
				tree.Move(leaves[item], boxes[item])
			default:
				tree.Remove(leaves[item])
				leaves[item] = none
			}
			query := drawBox(t)
			var want []int32
			for i, leaf := range leaves {
				if leaf != none && boxes[i].Overlaps(&query) {
					want = append(want, int32(i))
				}
			}
			if got := slices.Sorted(slices.Values(tree.AppendOverlapping(nil, &query))); !slices.Equal(got, want) {
				t.Fatalf("found %v, want %v", got, want)
			}
		}
	})
}
