package loot

import (
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// Each side of a split elects hosts of its own within seconds. So a winner needs a
// majority of every set of hosts that it, or any of its voters, has seen within
// Patience. The set from before the split is among them, and only one side has most of that.
// A newcomer is given those sets, as is a peer from a younger room, since it may never meet their members.

// jury is a set of hosts, and when it was last the present one.
type jury struct {
	members []authority.PeerID
	seenAt  clock.Uptime
}

// noteJury remembers the present hosts. A room with none votes as a whole.
func (l *Loot) noteJury() {
	now, elected := l.clock.Now(), l.hosts.Elected()
	members := l.scratch[:0]
	for _, host := range elected {
		members = append(members, host.ID)
	}
	if len(elected) == 0 {
		members = append(members, l.roster.Self)
		for _, p := range l.roster.Members() {
			if l.roster.InRoom(p) {
				members = append(members, p.ID)
			}
		}
	}
	l.scratch = members
	if n := len(l.juries); n > 0 {
		l.juries[n-1].seenAt = now // however long this peer was paused
	}
	l.juries = slices.DeleteFunc(l.juries, l.retired)
	if n := len(l.juries); n == 0 || !l.juries[n-1].equal(jury{members: members}) {
		l.add(jury{slices.Clone(members), now})
	}
}

// add makes a jury the latest.
func (l *Loot) add(next jury) {
	l.juries = slices.DeleteFunc(l.juries, next.equal)
	if len(l.juries) == packet.MaxJuries {
		l.juries = slices.Delete(l.juries, 1, 2) // the oldest is the likeliest to be from before a split
	}
	l.juries = append(l.juries, next)
}

// takeJury takes a jury that a peer has seen, if this one is new to the room.
func (l *Loot) takeJury(m packet.Jury) {
	theirs := jury{m.Members, l.clock.In(-min(m.Age, Patience))}
	switch n, stay := len(l.juries), l.clock.Room()-l.roster.ReadyAt; {
	case !l.roster.Ready:
		l.add(theirs)
	case n > 0 && n < packet.MaxJuries && stay < Patience && !slices.ContainsFunc(l.juries, theirs.equal):
		// This peer has seen the later ones itself.
		theirs.seenAt = min(theirs.seenAt, l.clock.In(-stay))
		l.juries = slices.Insert(l.juries, n-1, theirs)
	}
}

func (j jury) equal(other jury) bool { return slices.Equal(j.members, other.members) }

// SendJuries queues the juries for a newcomer, ahead of the objects that it waits for.
func (l *Loot) SendJuries(p *presence.Peer) {
	for _, j := range l.juries {
		members := slices.DeleteFunc(slices.Clone(j.members), l.quit)
		p.Queue(link.Bulk, packet.Encode(packet.Jury{Members: members, Age: l.clock.Since(j.seenAt)}))
	}
}

// retired reports whether a former jury no longer matters: it is too old, or all
// its members have been heard well after it was replaced, so no split replaced it.
func (l *Loot) retired(j jury) bool {
	missing := func(id authority.PeerID) bool {
		p := l.roster.Known(id)
		return id != l.roster.Self && (p == nil || !p.Finished() && p.ContactAt.Sub(j.seenAt) < handOver)
	}
	age := l.clock.Since(j.seenAt)
	return age > Patience || age > handOver && !slices.ContainsFunc(j.members, missing)
}

func (l *Loot) recentJuries() (juries [][]authority.PeerID) {
	for _, j := range l.juries {
		juries = append(juries, j.members)
	}
	return juries
}

// carried reports whether the votes are a majority of each jury. Those who have
// said goodbye are on no side of any split, and do not count.
func (l *Loot) carried(votes []vote, juries [][]authority.PeerID) bool {
	for _, jury := range juries {
		ayes, size := 0, 0
		for _, host := range jury {
			if l.quit(host) {
				continue
			}
			size++
			if slices.ContainsFunc(votes, func(v vote) bool { return v.host == host }) {
				ayes++
			}
		}
		if size > 0 && 2*ayes <= size {
			return false
		}
	}
	return len(votes) > 0
}

func (l *Loot) quit(id authority.PeerID) bool {
	p := l.roster.Known(id)
	return p != nil && p.Finished()
}
