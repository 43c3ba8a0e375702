package container

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
)

var payloads = [][]byte{[]byte("key"), {}, bytes.Repeat([]byte("delta "), 200), []byte("jump"), []byte("last")}

// sample returns a recording, and its length after each chunk.
func sample(t testing.TB) (file []byte, ends []int) {
	var b bytes.Buffer
	w, err := NewWriter(&b, Header{Inputs, 60, "test", "1.0"})
	if err != nil {
		t.Fatal(err)
	}
	for i, kind := range []Type{Key, Delta, Delta, Jump, Delta} {
		err = errors.Join(err, w.Write(kind, int64(10*i), int64(10*i+5), payloads[i]))
		ends = append(ends, b.Len())
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return b.Bytes(), ends
}

// readAll returns the payloads up to the first error, which is io.EOF for a sound file.
func readAll(file []byte) (f *File, got [][]byte, err error) {
	if f, err = Open(bytes.NewReader(file), int64(len(file))); err != nil {
		return nil, nil, err
	}
	for _, c := range f.Chunks {
		payload, err := f.Read(c)
		if err != nil {
			return f, got, err
		}
		got = append(got, payload)
	}
	return f, got, f.End
}

func TestRoundTrip(t *testing.T) {
	file, _ := sample(t)
	f, got, err := readAll(file)
	if !errors.Is(err, io.EOF) || !f.Complete || f.Header != (Header{Inputs, 60, "test", "1.0"}) || !slices.EqualFunc(got, payloads, bytes.Equal) {
		t.Fatalf("got %+v: %v", f, err)
	}
	for stamp, want := range map[int64]int{-1: 0, 29: 0, 30: 3, 99: 3} {
		if entry := f.Entry(stamp); entry != want {
			t.Errorf("stamp %d is entered at chunk %d, want %d", stamp, entry, want)
		}
	}
}

func TestEveryCutKeepsTheWholeChunks(t *testing.T) {
	file, ends := sample(t)
	for size := range file {
		f, got, err := readAll(file[:size])
		whole, _ := slices.BinarySearch(ends, size+1)
		if f == nil && size < ends[0] && (errors.Is(err, ErrNotRecording) || errors.Is(err, ErrDamaged)) {
			continue
		}
		if !errors.Is(err, io.EOF) || f.Complete || len(got) != whole {
			t.Fatalf("cut at %d: got %d chunks of %d: %v", size, len(got), whole, err)
		}
	}
}

func TestEveryFlippedBitIsNoticed(t *testing.T) {
	file, ends := sample(t)
	for bit := range 8 * len(file) {
		at, damaged := bit/8, bytes.Clone(file)
		damaged[at] ^= 1 << (bit % 8)
		want := ErrDamaged
		if at < len(magic) {
			want = ErrNotRecording
		} else if at < prefixSize {
			want = ErrVersion
		}
		sound, _ := slices.BinarySearch(ends, at+1)
		if _, got, err := readAll(damaged); !errors.Is(err, want) || len(got) != sound {
			t.Fatalf("byte %d: got %d chunks of %d: %v", at, len(got), sound, err)
		}
	}
}

func TestAMissingChunkAndATailAreNoticed(t *testing.T) {
	file, ends := sample(t)
	for _, damaged := range [][]byte{slices.Concat(file[:ends[1]], file[ends[2]:]), slices.Concat(file, []byte("x"))} {
		if _, _, err := readAll(damaged); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	file, _ := sample(f)
	f.Add(file)
	f.Add(Deflate(nil, payloads[2]))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, _, err := readAll(file); err == nil {
			t.Fatal("it did not end")
		}
		_, _ = Inflate(file)
		if back, err := Inflate(Deflate(nil, file)); err != nil || !bytes.Equal(back, file) {
			t.Fatalf("compression changed the data: %v", err)
		}
	})
}
