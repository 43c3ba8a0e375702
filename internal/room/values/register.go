package values

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/internal/room/packet"
)

// The rules of one register. Merging is commutative, associative and idempotent,
// so peers that have heard the same things agree, in whatever order they came.

// unit is how many steps of a Tally make one.
const unit = 1e6

// merged returns all that two copies of a register say. It changes neither.
func merged(a, b packet.Register) packet.Register {
	if cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Author, a.Author), cmp.Compare(b.Value, a.Value)) > 0 {
		a.Write = b.Write
	}
	if len(b.Shares) == 0 {
		return a
	}
	a.Shares = slices.Clone(a.Shares)
	for _, share := range b.Shares {
		i, found := slices.BinarySearchFunc(a.Shares, share, compareShares)
		if !found {
			a.Shares = slices.Insert(a.Shares, i, share)
		}
		mine := &a.Shares[i]
		mine.Added, mine.Overwritten = later(mine.Added, share.Added), later(mine.Overwritten, share.Overwritten)
	}
	for i, share := range slices.Backward(a.Shares) {
		if share.Author == 0 {
			a.Shares = a.Shares[i:]
			break
		}
	}
	return a
}

func compareShares(a, b packet.Share) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Author, b.Author))
}

func later(a, b packet.Tally) packet.Tally {
	if cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Sum, a.Sum)) > 0 {
		return b
	}
	return a
}

// outstanding sums the additions that no write has replaced.
func outstanding(shares []packet.Share) (total packet.Tally) {
	for _, share := range shares {
		total.Count += share.Added.Count - share.Overwritten.Count
		total.Sum += share.Added.Sum - share.Overwritten.Sum
	}
	return total
}

// overwritten returns shares as a write leaves them. Additions that its author
// has not seen still count.
func overwritten(shares []packet.Share) []packet.Share {
	shares = slices.Clone(shares)
	for i := range shares {
		shares[i].Overwritten = shares[i].Added
	}
	return shares
}

// folded returns a share that stands for all those that started before a time.
func folded(shares []packet.Share, before time.Duration) packet.Share {
	fold := packet.Share{Start: before}
	n, _ := slices.BinarySearchFunc(shares, fold, compareShares)
	fold.Added = outstanding(shares[:n])
	return fold
}

// valueOf returns what a register reads as, or nothing if it is deleted.
func valueOf(r *packet.Register) string {
	added := outstanding(r.Shares)
	if added.Count == 0 {
		return r.Value
	}
	base, ok := numberIn(r.Value)
	if !ok {
		return r.Value
	}
	sum := base + float64(added.Sum)/unit
	if steps := math.Round(base * unit); math.Abs(sum) < 1e9 && steps/unit == base {
		sum = (steps + float64(added.Sum)) / unit // so that 0.1 and 0.2 make 0.3
	}
	text, _ := json.Marshal(sum) // it is finite
	return string(text)
}

// numberIn reads a JSON number. A deleted value counts as zero.
func numberIn(value string) (float64, bool) {
	n, err := strconv.ParseFloat(cmp.Or(value, "0"), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}
