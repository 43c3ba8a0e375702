package authority_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/baton/baton/authority" //nolint:revive // the package under test
)

var anyClaim = rapid.Custom(func(t *rapid.T) Claim {
	small := rapid.Uint64Range(0, 2)
	return Claim{
		Hold: small.Draw(t, "hold"), Touch: small.Draw(t, "touch"),
		Rank: Rank(rapid.IntRange(1, 4).Draw(t, "rank")), Owner: PeerID(1 + small.Draw(t, "owner")),
	}
})

func TestClaimsAreTotallyOrdered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := anyClaim.Draw(t, "a"), anyClaim.Draw(t, "b"), anyClaim.Draw(t, "c")
		if a != b && a.Beats(b) == b.Beats(a) || a.Beats(a) {
			t.Fatal("not exactly one winner")
		}
		if a.Beats(b) && b.Beats(c) && !a.Beats(c) {
			t.Fatal("not transitive")
		}
		if (a == b) != (a.Tag(7) == b.Tag(7)) || a.Tag(7) == a.Tag(8) {
			t.Fatal("tags do not follow claims")
		}
	})
}

func TestNoRunOfTouchesOutbidsADriver(t *testing.T) {
	var touched Claim
	held := touched.Seize(1, Held)
	for range 1000 {
		if touched = touched.Pass(2, Touched); touched.Beats(held) {
			t.Fatalf("%+v beats %+v", touched, held)
		}
	}
}

func TestNobodyWinsEveryRace(t *testing.T) {
	wins := 0
	for hold := range uint64(100) {
		if from := (Claim{Hold: hold}); from.Seize(1, Held).Beats(from.Seize(2, Held)) {
			wins++
		}
	}
	if wins < 30 || wins > 70 {
		t.Fatalf("one peer won %d of 100", wins)
	}
}

func TestRegistersAgreeWhateverTheOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		claims := rapid.SliceOfN(anyClaim, 1, 8).Draw(t, "claims")
		var a, b Register
		for _, claim := range claims {
			a.Merge(5, claim)
		}
		b.Merge(6, claims[0])
		for _, claim := range rapid.Permutation(claims).Draw(t, "order") {
			b.Merge(5, claim)
		}
		if a.Digest() == b.Digest() || a.Summary()[5] != b.Summary()[5] {
			t.Fatal("the summary does not point at the extra object")
		}
		b.Delete(6)
		if a.Claim(5) != b.Claim(5) || a.Digest() != b.Digest() || a.Summary() != b.Summary() {
			t.Fatalf("%+v and %+v", a.Claim(5), b.Claim(5))
		}
	})
}

func TestOnlyProposalsAreWithdrawn(t *testing.T) {
	var r Register
	theirs := Claim{}.Pass(2, Hosted)
	r.Merge(1, theirs)
	digest, mine := r.Digest(), theirs.Seize(1, Held)
	if !r.Propose(1, mine) || !r.Withdraw(1) || r.Claim(1) != theirs || r.Digest() != digest {
		t.Fatalf("after withdrawing: %+v", r.Claim(1))
	}
	r.Propose(1, mine)
	r.Merge(1, mine)
	if r.Withdraw(1) || r.Settled(1) != mine {
		t.Fatal("an acked claim was withdrawn")
	}
}

// room runs every peer's election on what the others announced a round before.
type room struct {
	peers     []Candidate
	elections []Election
	now       time.Duration
}

func newRoom(n int) *room {
	r := &room{}
	for i := range n {
		r.peers = append(r.peers, Candidate{ID: PeerID(i + 1), Fitness: 0.5, Capacity: FullCapacity})
		r.elections = append(r.elections, Election{Quota: Quota{Floor: 5, Share: 0.2}})
	}
	return r
}

func (r *room) run(rounds int) (sitting []PeerID) {
	for range rounds {
		r.now += 100 * time.Millisecond
		before := slices.Clone(r.peers)
		for i, self := range before {
			r.peers[i].Sitting = r.elections[i].Decide(r.now, self, slices.Delete(slices.Clone(before), i, i+1))
		}
	}
	for _, peer := range r.peers {
		if peer.Sitting {
			sitting = append(sitting, peer.ID)
		}
	}
	return sitting
}

func TestFloorFillsAtOnceAndTheRestOneAtATime(t *testing.T) {
	for n, want := range map[int]int{1: 1, 3: 3, 15: 5, 25: 5, 26: 6, 50: 10, 100: 20} {
		r := newRoom(n)
		count := len(r.run(1))
		if count != min(n, 5) {
			t.Errorf("room of %d: %d hosts after one round", n, count)
		}
		for range 40 {
			next := len(r.run(5))
			if next < count || next > count+1 {
				t.Errorf("room of %d: from %d hosts to %d", n, count, next)
			}
			count = next
		}
		if count != want {
			t.Errorf("room of %d: %d hosts, want %d", n, count, want)
		}
	}
}

func TestOnlyAClearlyBetterPeerUnseatsAHost(t *testing.T) {
	r := newRoom(7)
	before := r.run(30)
	barelyHealthy := Fitness(0.5, Health{Load: 0.5, RoundTrip: 250 * time.Millisecond, Loss: 0.2})
	for i := 2; i < 7; i++ {
		r.peers[i].Fitness = barelyHealthy
	}
	if after := r.run(50); !slices.Equal(before, after) {
		t.Fatalf("measurements within health changed %v to %v", before, after)
	}
	r.peers[0].Fitness = barelyHealthy + 0.3
	r.peers[6].Fitness = Fitness(1, Health{Load: 1})
	if after := r.run(50); !slices.Equal(after, []PeerID{1, 3, 4, 5, 6}) {
		t.Fatalf("hosts are %v", after)
	}
}

func TestSharesFollowCapacityAndOnlyTheChangedShareMoves(t *testing.T) {
	var before Hosts
	for id := range PeerID(4) {
		before = append(before, Candidate{ID: id + 1, Capacity: FullCapacity})
	}
	after := append(slices.Clone(before), Candidate{ID: 9, Capacity: FullCapacity / 2})
	shares := map[PeerID]int{}
	for i := range int64(9000) {
		place := Place{i % 100, 0, i / 100}
		host := after.Of(place)
		shares[host]++
		if host != 9 && host != before.Of(place) {
			t.Fatalf("%v moved between old hosts", place)
		}
	}
	for _, host := range after {
		if want := 250 * host.Capacity; shares[host.ID] < want*9/10 || shares[host.ID] > want*11/10 {
			t.Errorf("host %d has %d places, want about %d", host.ID, shares[host.ID], want)
		}
		if heir := after.Heir(host.ID); heir == 0 || heir == host.ID {
			t.Errorf("the heir of %d is %d", host.ID, heir)
		}
	}
}

func ExampleRegister() {
	const crate, red, blue = ObjectID(1), PeerID(10), PeerID(20)
	var onRed, onBlue Register

	// Red grabs the crate in the instant in which blue bumps into it.
	grab := onRed.Claim(crate).Seize(red, Held)
	onRed.Propose(crate, grab)
	bump := onBlue.Claim(crate).Pass(blue, Touched)
	onBlue.Propose(crate, bump)

	onRed.Merge(crate, bump)
	onBlue.Merge(crate, grab)
	fmt.Println(onRed.Claim(crate).Owner, onBlue.Claim(crate).Owner, onBlue.Claim(crate).Rank)
	// Output: 10 10 held
}
