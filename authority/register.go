package authority

// Buckets is the number of parts in a [Summary].
const Buckets = 64

// Summary fingerprints a register in parts, so that two peers can find where
// they differ without listing their claims.
type Summary [Buckets]uint32

// Bucket returns the part of a Summary that covers the object.
func (id ObjectID) Bucket() int { return int(id % Buckets) }

// Register holds the best claim known for each object. The zero value is empty
// and ready to use.
//
// A claim made here takes effect at once, but is only proposed until another
// peer has it. A peer that finds that it was talking to nobody can therefore
// take back what it did alone.
type Register struct {
	entries map[ObjectID]entry
	summary Summary
	digest  uint32
}

type entry struct {
	best    Claim
	settled Claim // the best that some other peer is known to have
}

// Claim returns the claim in force. An unknown object has the zero Claim.
func (r *Register) Claim(object ObjectID) Claim { return r.entries[object].best }

// Settled returns the best claim that is more than this peer's own proposal.
func (r *Register) Settled(object ObjectID) Claim { return r.entries[object].settled }

// Propose records a claim made by this peer, and reports whether it is now in force.
func (r *Register) Propose(object ObjectID, claim Claim) bool {
	e := r.entries[object]
	if !claim.Beats(e.best) {
		return false
	}
	e.best = claim
	r.store(object, e)
	return true
}

// Merge records a claim that another peer has, because it sent it or acked it.
// It reports whether the claim in force changed.
func (r *Register) Merge(object ObjectID, claim Claim) bool {
	e := r.entries[object]
	changed := claim.Beats(e.best)
	if changed {
		e.best = claim
	}
	if claim.Beats(e.settled) {
		e.settled = claim
	}
	r.store(object, e)
	return changed
}

// Withdraw takes back what was only proposed, and reports whether the claim in
// force changed.
func (r *Register) Withdraw(object ObjectID) bool {
	e := r.entries[object]
	if e.best == e.settled {
		return false
	}
	r.store(object, entry{e.settled, e.settled})
	return true
}

// Delete forgets an object.
func (r *Register) Delete(object ObjectID) {
	if e, ok := r.entries[object]; ok {
		r.toggle(object, e.best)
		delete(r.entries, object)
	}
}

// Digest fingerprints all the objects and their claims in force.
func (r *Register) Digest() uint32 { return r.digest }

// Summary is Digest in parts.
func (r *Register) Summary() Summary { return r.summary }

func (r *Register) store(object ObjectID, e entry) {
	if r.entries == nil {
		r.entries = make(map[ObjectID]entry)
	}
	if old, ok := r.entries[object]; ok {
		r.toggle(object, old.best)
	}
	r.entries[object] = e
	r.toggle(object, e.best)
}

func (r *Register) toggle(object ObjectID, claim Claim) {
	tag := uint32(claim.Tag(object))
	r.summary[object.Bucket()] ^= tag
	r.digest ^= tag
}
