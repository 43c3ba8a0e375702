package broadcast

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// A game's message needs its true author and its place in line, which only the pair's
// own link gives. But the bytes of a long one to everybody can go ahead as a parcel,
// through the hubs. Each receiver tells the author the hash of what it got, and then
// gets the message without its bytes. Any other gets it whole, a little later.

const (
	// minParcel is the bytes that are worth the extra round trip.
	minParcel = 400
	// The author waits for receipts for parcelWait, and for as long as the bytes that a peer
	// lacks take at parcelRate a second, but no more than maxParcelWait.
	parcelWait, parcelRate, maxParcelWait = 2 * time.Second, 4000, 15 * time.Second
	// A receiver keeps maxKept bytes of one author's parcels.
	maxKept = 256 << 10
)

// mail is the messages that wait to go to one peer, and its parcels that wait for theirs.
type mail struct {
	departures int
	letters    []Letter
	kept       []packet.Parcel
}

// Letter is a game's message that is ready to be sent.
type Letter struct {
	text  packet.Text
	ahead bool // a parcel with that hash has gone ahead
	hash  [sha256.Size]byte
	dueAt clock.Uptime // when it goes without a receipt
}

// Prepare returns the letter of a message, which it sends ahead if it is long and for everybody.
func (b *Broadcast) Prepare(text packet.Text, toAll bool) Letter {
	if !toAll || !b.InUse() || len(text.Data) < minParcel {
		return Letter{text: text}
	}
	encoded := packet.Encode(packet.News{Author: b.roster.Self, Message: packet.Parcel{Number: text.Number, Data: text.Data}})
	for _, p := range b.roster.Members() {
		if b.passesOn(p) || p.Tie == presence.Client {
			queueParcel(p, encoded)
		}
	}
	text.Data = encoded[len(encoded)-len(text.Data):] // the game may use its own again
	return Letter{text: text, ahead: true, hash: sha256.Sum256(text.Data)}
}

func queueParcel(p *presence.Peer, message []byte) {
	if p.Link.Backlog(link.Bulk) < maxBacklog {
		p.Queue(link.Bulk, message)
	}
}

// Send sends a peer a letter, after those that wait for it.
func (b *Broadcast) Send(p *presence.Peer, letter Letter) {
	m := b.mailOf(p)
	if letter.ahead {
		letter.dueAt = b.clock.In(min(parcelWait+time.Duration(p.Withheld+letter.size())*time.Second/parcelRate, maxParcelWait))
	} else if len(m.letters) > 0 {
		letter.text.Data = slices.Clone(letter.text.Data)
	}
	m.letters, p.Withheld = append(m.letters, letter), p.Withheld+letter.size()
	b.SendDue(p)
}

func (l *Letter) size() int {
	const overhead = 100 // so that empty messages count too
	return overhead + len(l.text.Data)
}

// SendDue sends a peer the letters that need wait no longer, after the news that they may be about.
func (b *Broadcast) SendDue(p *presence.Peer) {
	if p.Withheld == 0 {
		return
	}
	m := b.mailOf(p)
	due := 0
	for ; due < len(m.letters) && (!b.clock.Before(m.letters[due].dueAt) || b.roster.Leaving); due++ {
		b.CatchUp(p)
		p.Tell(m.letters[due].text)
		p.Withheld -= m.letters[due].size()
	}
	m.letters = slices.Delete(m.letters, 0, due)
}

// mailOf returns a peer's mail. Letters for an earlier visit are dropped, as its link's were.
func (b *Broadcast) mailOf(p *presence.Peer) *mail {
	m := b.mail.Of(p)
	if m.departures != p.Departures {
		m.departures, m.letters = p.Departures, nil
	}
	return m
}

// keep gives a receipt for a parcel, which binds this peer to keep it until its message comes.
func (b *Broadcast) keep(author *presence.Peer, parcel packet.Parcel) {
	if author == nil || author.Congested() || len(parcel.Data) < minParcel {
		return
	}
	m, size := b.mailOf(author), len(parcel.Data)
	for _, kept := range m.kept {
		if kept.Number == parcel.Number {
			return
		}
		size += len(kept.Data)
	}
	if size <= maxKept {
		m.kept = append(m.kept, parcel)
		author.Tell(packet.Receipt{Number: parcel.Number, Hash: sha256.Sum256(parcel.Data)})
	}
}

// TakeReceipt lets a letter go without its bytes, if the peer has the right ones.
func (b *Broadcast) TakeReceipt(p *presence.Peer, receipt packet.Receipt) {
	m := b.mailOf(p)
	i := slices.IndexFunc(m.letters, func(l Letter) bool { return l.text.Number == receipt.Number })
	if i < 0 {
		return
	}
	letter := &m.letters[i]
	letter.dueAt = 0
	if letter.ahead && letter.hash == receipt.Hash {
		p.Withheld -= len(letter.text.Data)
		letter.text.Data, letter.text.InParcel = nil, true
	}
}

// Complete gives a peer's message the bytes of its parcel, and reports whether it has all of its own.
func (b *Broadcast) Complete(p *presence.Peer, text *packet.Text) bool {
	m := b.mailOf(p)
	m.kept = slices.DeleteFunc(m.kept, func(parcel packet.Parcel) bool {
		if text.InParcel && parcel.Number == text.Number {
			text.Data, text.InParcel = parcel.Data, false
		}
		return parcel.Number <= text.Number
	})
	return !text.InParcel
}
