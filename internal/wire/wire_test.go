package wire

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"
)

type record struct {
	small  byte
	short  uint16
	word   uint32
	long   uint64
	signed int64
	real   float64
	text   string
}

func (v record) append(b []byte) []byte {
	b = AppendUint64(AppendUint32(AppendUint16(append(b, v.small), v.short), v.word), v.long)
	return AppendString(AppendFloat64(AppendVarint(b, v.signed), v.real), v.text)
}

func readRecord(r *Reader) record {
	return record{r.Byte(), r.Uint16(), r.Uint32(), r.Uint64(), r.Varint(), r.Float64(), r.String(1000)}
}

func TestRecordsRoundTripAndEveryPrefixFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := record{
			rapid.Byte().Draw(t, "small"), rapid.Uint16().Draw(t, "short"), rapid.Uint32().Draw(t, "word"),
			rapid.Uint64().Draw(t, "long"), rapid.Int64().Draw(t, "signed"), rapid.Float64().Draw(t, "real"),
			rapid.StringN(0, 50, -1).Draw(t, "text"),
		}
		data := want.append(nil)
		if r := NewReader(data); readRecord(r) != want || r.Err() != nil || r.Len() != 0 {
			t.Fatalf("%x did not read back: %v", data, r.Err())
		}
		for size := range data {
			r := NewReader(data[:size])
			if readRecord(r); !errors.Is(r.Err(), ErrTruncated) {
				t.Fatalf("%d bytes gave %v", size, r.Err())
			}
		}
		if got := UvarintLen(want.long); got != len(AppendUvarint(nil, want.long)) {
			t.Fatalf("UvarintLen is %d", got)
		}
	})
}

func TestFirstFailureSticks(t *testing.T) {
	for want, data := range map[error][]byte{
		ErrTooLarge:  AppendUvarint(nil, math.MaxUint64),
		ErrOverflow:  bytes.Repeat([]byte{0xff}, 12),
		ErrTruncated: {3, 1, 2},
	} {
		r := NewReader(data)
		r.Bytes(10)
		r.Fail(errors.New("later"))
		if r.Byte() != 0 || len(r.Rest()) != 0 || !errors.Is(r.Err(), want) {
			t.Errorf("%x gave %v, want %v", data, r.Err(), want)
		}
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	data := AppendBytes(AppendUint32(nil, 0x04030201), []byte("abc"))
	allocations := testing.AllocsPerRun(10, func() {
		if r := NewReader(data); r.Uint16() != 0x0201 || r.Uint16() != 0x0403 || len(r.Bytes(3)) != 3 {
			t.Error("the fields are wrong")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(record{text: "crate", signed: -300}.append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := NewReader(data)
		if again := readRecord(r).append(nil); r.Err() == nil && len(again) > len(data)-r.Len() {
			t.Errorf("%x grew to %x", data, again)
		}
	})
}
