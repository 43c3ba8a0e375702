package audit

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
)

const (
	// VoteLife is how long a vote counts, so that stray ones never add up.
	VoteLife = 10 * time.Second
	// MaxVotes of one voter are kept. Its oldest makes way for the next.
	MaxVotes = 256
)

// Motion is what is voted on: to take an object from a peer, or with no object,
// to remove the peer. It goes by name, so that a restart does not clear it.
type Motion struct {
	Suspect string
	Object  authority.ObjectID
}

// Votes are one voter's. The zero value has none.
type Votes struct{ list []vote }

type vote struct {
	Motion
	at time.Duration
}

// Cast adds a vote or renews it.
func (v *Votes) Cast(m Motion, now time.Duration) {
	v.list = slices.DeleteFunc(v.list, func(old vote) bool { return old.Motion == m || now-old.at > VoteLife })
	if len(v.list) == MaxVotes {
		v.list = slices.Delete(v.list, 0, 1)
	}
	v.list = append(v.list, vote{m, now})
}

// Since reports whether there is a vote for the motion that was cast after a time.
func (v *Votes) Since(m Motion, since time.Duration) bool {
	return slices.ContainsFunc(v.list, func(cast vote) bool { return cast.at > since && cast.Motion == m })
}

// Carried reports whether a motion has most of a jury. One vote is never enough,
// unless it is the counter's own: so a liar convinces nobody, however small the room.
func Carried(ayes, jury int, own bool) bool { return 2*ayes > jury && (ayes > 1 || own) }
