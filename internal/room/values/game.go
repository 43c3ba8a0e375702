package values

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
)

// Value returns a value of a player's, or of the room's if player is empty. It is nil if there is none.
func (s *Store) Value(player, name string) json.RawMessage {
	if e := s.entries[packet.Key{Player: player, Name: name}]; e != nil {
		return bytesOf(e.value)
	}
	return nil
}

// Values returns all of a player's values, or of the room's.
func (s *Store) Values(player string) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for name, e := range s.byPlayer[player] {
		values[name] = bytesOf(e.value)
	}
	return values
}

// Revision counts the changes that have been reported.
func (s *Store) Revision() uint64 { return s.revision }

func (s *Store) index(e *entry) {
	if e.Object != 0 {
		return
	}
	if s.byPlayer[e.Player] == nil {
		s.byPlayer[e.Player] = map[string]*entry{}
	}
	s.byPlayer[e.Player][e.Name] = e
}

func (s *Store) unindex(e *entry) {
	if e.Object != 0 {
		return
	}
	delete(s.byPlayer[e.Player], e.Name)
	if len(s.byPlayer[e.Player]) == 0 {
		delete(s.byPlayer, e.Player)
	}
}

// Put sets a value to the JSON of anything. Null deletes it.
func (s *Store) Put(player, name string, value any) error {
	text, err := encode(name, value)
	if err := cmp.Or(err, s.checkPlayer(player)); err != nil {
		return err
	}
	return s.write(packet.Key{Player: player, Name: name}, text)
}

// Add adds to a value, in this peer's share of it.
func (s *Store) Add(player, name string, amount float64) error {
	r := s.register(packet.Key{Player: player, Name: name})
	if _, ok := numberIn(r.Value); !ok {
		return fmt.Errorf("cannot add to %q, which is %w: it is not a number", name, check.ErrUnsuitable)
	}
	steps := math.Round(amount * unit)
	if err := cmp.Or(
		checkText(name), s.checkPlayer(player), check.Within("the amount", amount, -MaxAmount, MaxAmount),
		check.Within("the sum of the additions", (float64(outstanding(r.Shares).Sum)+steps)/unit, -9*MaxAmount, 9*MaxAmount),
	); err != nil {
		return err
	}
	now, extent := s.clock.Room(), ownShare
	share, ok := s.ownShare(&r)
	var shares []packet.Share
	if !ok || now-share.Start > shareLife {
		share = packet.Share{Author: s.roster.Self, Start: now}
		if n := len(r.Shares); n > 0 {
			share.Start = max(now, r.Shares[0].Start) // never before a fold
		}
		if before := now - 2*shareLife; len(r.Shares) >= foldAbove && r.Shares[0].Start < before {
			shares = append(shares, folded(r.Shares, before))
		}
		if ok || shares != nil {
			extent = whole
		}
	}
	share.Added.Count++
	share.Added.Sum += int64(steps)
	return s.publish(packet.Register{Key: r.Key, Shares: append(shares, share)}, extent)
}

// ownShare returns this peer's latest share of a register.
func (s *Store) ownShare(r *packet.Register) (packet.Share, bool) {
	for _, share := range slices.Backward(r.Shares) {
		if share.Author == s.roster.Self {
			return share, true
		}
	}
	return packet.Share{}, false
}

func (s *Store) checkPlayer(player string) error {
	if player != "" && player != s.roster.Name && !s.roster.HasMet(player) {
		return fmt.Errorf("peer %q is %w", player, check.ErrUnknown)
	}
	return nil
}

// Check refuses a scene's values if a room cannot hold them.
func Check(values map[string]json.RawMessage) error {
	size := 0
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text, err := encode(name, values[name])
		if err != nil {
			return err
		}
		size += sizeOf(&packet.Register{Key: packet.Key{Name: name}, Write: packet.Write{Value: text}})
	}
	return cmp.Or(
		check.Within("the number of values", len(values), 0, mergeSlack*MaxValues),
		check.Within("the size of all values", size, 0, mergeSlack*MaxBytes),
	)
}

// Load gives the room a scene's values, which any write beats.
func (s *Store) Load(values map[string]json.RawMessage) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text, err := encode(name, values[name])
		if err != nil {
			return err
		}
		e, err := s.merge(packet.Register{Key: packet.Key{Name: name}, Write: packet.Write{Value: text}}, 0, mergeSlack)
		if err != nil {
			return err
		}
		s.announce(e, whole)
	}
	return nil
}

// Unload takes a scene's values out again, for a peer that moves to a room with
// another scene. A saved score would otherwise count on top of its own additions.
func (s *Store) Unload() {
	for _, name := range slices.Sorted(maps.Keys(s.byPlayer[""])) {
		if e := s.byPlayer[""][name]; e.Author == 0 && e.Value != "" {
			s.remove(e)
			e.Value = ""
			e.value, e.hash = valueOf(&e.Register), s.hash(&e.Register)
			s.insert(e)
			s.report(e, "")
		}
	}
}

// encode returns compact JSON, or nothing for null.
func encode(name string, value any) (string, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("the value of %s is %w: %w", name, check.ErrUnsuitable, err)
	}
	text := string(bytes.TrimSpace(buffer.Bytes()))
	if text == "null" {
		text = ""
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("the value of %s is %w: it is not UTF-8", name, check.ErrUnsuitable)
	}
	return text, cmp.Or(checkText(name), checkSize(name, text))
}

func checkText(name string) error {
	if !utf8.ValidString(name) {
		return fmt.Errorf("the key %q is %w: it is not UTF-8", name, check.ErrUnsuitable)
	}
	return checkName(name)
}

// wellFormed reports whether another peer's register is one that this peer could have written.
func wellFormed(r *packet.Register) bool {
	if r.Object != 0 {
		return r.Player == "" && len(r.Shares) == 0 && (r.Name != "" || r.Value != "")
	}
	// Compact JSON has no line breaks, which the line protocol relies on.
	text, err := encode(r.Name, json.RawMessage(cmp.Or(r.Value, "null")))
	return err == nil && text == r.Value
}
