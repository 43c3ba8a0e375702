package replica

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// Two peers each compute one contact, a little differently, and so their bodies
// get impulses that are not equal and opposite. Each tells the other what its own
// body got. Whatever momentum that made or lost, both take off again.

const (
	// reportTicks is how often a peer reports, and over how many ticks it pays.
	reportTicks = 6
	// maxBalances is how many pairs of objects are balanced at a time.
	maxBalances = 16
	// maxPayment is the most that one report changes a velocity, in m/s.
	maxPayment = 10
	// reportWithin is how long after two objects were near, as seen here, a report on them counts.
	reportWithin = 2 * time.Second
)

// balance is the account between an object of this peer's and one of another's.
type balance struct {
	own, other *world.Object
	owner      authority.PeerID // the other's
	activeAt   time.Duration

	felt       []felt    // by the own object, since the other's last report
	unreported geom.Vec3 // the sum since this peer's last
	// excess is the momentum that the pair has made, now and as of the report before.
	excess, before geom.Vec3
	payment        geom.Vec3 // the velocity that both are yet to lose
}

type felt struct {
	tick    uint64
	impulse geom.Vec3
}

// balanceOf returns the account of a pair, or nil if it is not to have one.
func (r *Replicas) balanceOf(own, other *world.Object) *balance {
	if i := slices.IndexFunc(r.balances, func(b *balance) bool { return b.own == own && b.other == other }); i >= 0 {
		return r.balances[i]
	}
	// Where forces are judged, this peer would answer for a payment.
	if len(r.balances) == maxBalances || !balanced(own, other) || r.world.Rules.Conduct.JudgesForces() || !r.sim.Engine().HasImpulses() {
		return nil
	}
	r.balances = append(r.balances, &balance{own: own, other: other, owner: other.Claim.Owner, activeAt: r.clock.Time()})
	return r.balances[len(r.balances)-1]
}

func balanced(own, other *world.Object) bool {
	return own.Mine && !other.Mine && !other.Gone && !other.Static && contestable(own) && contestable(other) && (!own.Loose() || !other.Loose())
}

// noteImpulse enters what an owned object got from another in this tick.
func (r *Replicas) noteImpulse(own, other *world.Object) {
	b, now := r.balanceOf(own, other), r.clock.Tick()
	if b == nil || len(b.felt) > 0 && b.felt[len(b.felt)-1].tick == now {
		return
	}
	touch := r.sim.Engine().Between(own, other)
	// Weight is left out, since the one side may have put it to sleep.
	impulse := r.level(touch.Normal.Scale(-touch.Impulse))
	if impulse.Len() > minImpulse(own, other) {
		b.felt, b.unreported, b.activeAt = append(b.felt, felt{now, impulse}), b.unreported.Add(impulse), r.clock.Time()
	}
}

// minImpulse is the least that is worth entering: a centimetre a second to the lighter.
func minImpulse(a, b *world.Object) float64 { return 0.01 * min(a.Body.Mass, b.Body.Mass) }

// TakeReaction takes a peer's report of what its object got from one of this peer's.
func (r *Replicas) TakeReaction(p *presence.Peer, report packet.Reaction) {
	own, other := r.world.ByID(report.From), r.world.ByID(report.Object)
	if own == nil || other == nil || other.Claim.Owner != p.ID || r.clock.Time()-r.objects.Of(other).neededAt > reportWithin {
		return
	}
	b := r.balanceOf(own, other)
	if b == nil {
		return
	}
	mass := own.Body.Mass + other.Body.Mass
	if report.Impulse != (geom.Vec3{}) {
		b.activeAt = r.clock.Time()
	}
	b.before, b.excess = b.excess, b.excess.Add(audit.Capped(report.Impulse, mass*physics.MaxSpeed.Float()))
	for len(b.felt) > 0 && b.felt[0].tick <= report.Tick {
		b.excess, b.felt = b.excess.Add(b.felt[0].impulse), b.felt[1:]
	}
	// A blow that the two computed a tick apart is in excess for one report only.
	lasting := audit.Capped(sim.CommonPart(b.excess, b.before), mass*maxPayment)
	b.excess, b.payment = b.excess.Sub(lasting), audit.Capped(b.payment.Add(lasting.Scale(1/mass)), maxPayment)
}

// settleBalances sends the reports that are due and makes a tick's payments, before a step.
func (r *Replicas) settleBalances() {
	r.balances = slices.DeleteFunc(r.balances, func(b *balance) bool {
		owner, now := r.roster.Reachable(b.owner), r.clock.Tick()
		unanswered := len(b.felt) > 0 && r.clock.TimeOf(now-b.felt[0].tick) > time.Second
		if owner == nil || owner.Far || unanswered || b.other.Claim.Owner != b.owner || !balanced(b.own, b.other) || (r.clock.Time()-b.activeAt).Abs() > time.Second {
			return true
		}
		if now%reportTicks == 0 && !owner.Lagging() {
			owner.Tell(packet.Reaction{Object: b.own.ID, From: b.other.ID, Tick: now, Impulse: b.unreported})
			b.unreported = geom.Vec3{}
		}
		if b.payment.Len() < 0.005 {
			return false
		}
		change := b.payment.Scale(-2.0 / reportTicks)
		b.payment = b.payment.Add(change)
		r.applyPush(b.own, change.Scale(b.own.Body.Mass), geom.Vec3{})
		if r.objects.Of(b.other).contest != nil { // its owner is doing the same
			b.other.State.Vel, b.other.State.Asleep = b.other.State.Vel.Add(change), false
			r.sim.Engine().Place(b.other)
		}
		return false
	})
}
