package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/wire"
)

// ValueKey names a value: a player's, or the room's if Player is empty.
type ValueKey struct{ Player, Key string }

func (k ValueKey) compare(other ValueKey) int {
	return cmp.Or(cmp.Compare(k.Player, other.Player), cmp.Compare(k.Key, other.Key))
}

// values are a frame's. A map is never changed once a frame has it, so frames share it.
type values = map[ValueKey]json.RawMessage

func sameJSON(a, b json.RawMessage) bool { return bytes.Equal(a, b) }

// keepValues returns a compact copy of a frame's values, or the old ones if they are the same.
func keepValues(given, old values) (values, error) {
	if maps.EqualFunc(given, old, sameJSON) {
		return old, nil
	}
	if len(given) > maxValues {
		return nil, fmt.Errorf("the limit is %d values", maxValues)
	}
	kept := make(values, len(given))
	for key, value := range given {
		if len(key.Player) > maxName || len(key.Key) > maxName || len(value) > maxData {
			return nil, fmt.Errorf("value %q: the limits are %d bytes of JSON and %d of a name", key.Key, maxData, maxName)
		}
		if kept[key] = old[key]; kept[key] != nil && sameJSON(value, kept[key]) {
			continue
		}
		var err error
		if kept[key], err = compact(value); err != nil {
			return nil, fmt.Errorf("value %q: %w", key.Key, err)
		}
	}
	return kept, nil
}

func compact(value []byte) (json.RawMessage, error) {
	var buffer bytes.Buffer
	err := json.Compact(&buffer, value)
	return buffer.Bytes(), err
}

// ChangedValues returns the keys whose values differ from an earlier frame's, in order.
func (f Frame) ChangedValues(earlier Frame) []ValueKey { return changedKeys(f.Values, earlier.Values) }

func changedKeys(now, old values) (keys []ValueKey) {
	for key, value := range now {
		if !sameJSON(value, old[key]) {
			keys = append(keys, key)
		}
	}
	for key := range old {
		if now[key] == nil {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, ValueKey.compare)
	return keys
}

func appendValues(b []byte, now, old values) []byte {
	keys := changedKeys(now, old)
	b = wire.AppendCount(b, len(keys))
	for _, key := range keys {
		b = wire.AppendBytes(wire.AppendString(wire.AppendString(b, key.Player), key.Key), now[key])
	}
	return b
}

func readValues(in *wire.Reader, old values) values {
	changes := in.Count(min(2*maxValues, in.Len()))
	if changes == 0 {
		return old
	}
	now := make(values, len(old))
	maps.Copy(now, old)
	for range changes {
		key, value := ValueKey{in.String(maxName), in.String(maxName)}, in.Bytes(maxData)
		delete(now, key)
		if len(value) > 0 {
			var err error
			if now[key], err = compact(value); err != nil {
				in.Fail(err)
			}
		}
	}
	if len(now) > maxValues {
		in.Fail(errors.New("a frame has too many values"))
	}
	return now
}
