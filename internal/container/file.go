package container

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/baton/baton/internal/wire"
)

// File is an indexed recording.
type File struct {
	Header
	// Version is that of the format that it was written in.
	Version int
	// Chunks lists the Key, Jump and Delta chunks up to the end, a cut or damage.
	Chunks []Chunk
	// Complete is true if the writer was closed and nothing is missing.
	Complete bool
	// End is what reading past Chunks yields: io.EOF, or what stopped the index.
	End error

	in io.ReaderAt
}

// Open indexes a recording by hopping from one chunk's head to the next. Damage
// after the header is left in End, so that what precedes it can be played.
func Open(in io.ReaderAt, size int64) (*File, error) {
	f := &File{in: in}
	if err := f.checkPrefix(size); err != nil {
		return nil, err
	}
	f.End = f.index(size)
	if len(f.Chunks) == 0 {
		if errors.Is(f.End, io.EOF) {
			return nil, fmt.Errorf("%w: it ends inside its header", ErrDamaged)
		}
		return nil, f.End
	}
	first := f.Chunks[0]
	f.Chunks = f.Chunks[1:]
	payload, err := f.stored(first)
	if err != nil {
		return nil, err
	}
	r := wire.NewReader(payload)
	f.Header = Header{Kind: Kind(r.Byte()), TickRate: r.Count(MaxTickRate), Label: r.String(MaxLabel), GameVersion: r.String(MaxLabel)}
	if r.Err() != nil || f.Kind != Inputs && f.Kind != States {
		return nil, first.Damage(errors.New("unreadable header"))
	}
	return f, nil
}

func (f *File) checkPrefix(size int64) error {
	if size < int64(prefixSize) {
		return fmt.Errorf("%w: it has only %d bytes", ErrNotRecording, size)
	}
	prefix, err := f.bytes(0, prefixSize)
	if err != nil {
		return err
	}
	r := wire.NewReader(prefix)
	if string(r.Take(len(magic))) != magic {
		return fmt.Errorf("%w: it does not begin with %q", ErrNotRecording, magic)
	}
	f.Version = int(r.Uint16())
	if f.Version < 1 || f.Version > Version {
		return fmt.Errorf("%w %d: this program reads versions 1 to %d", ErrVersion, f.Version, Version)
	}
	return nil
}

func (f *File) index(size int64) error {
	var sum uint32
	for at := int64(prefixSize); size-at >= headSize; {
		head, err := f.bytes(at, headSize)
		if err != nil {
			return err
		}
		r := wire.NewReader(head)
		c := Chunk{
			Type: Type(r.Byte()), First: int64(r.Uint64()), Last: int64(r.Uint64()),
			length: r.Uint32(), sum: r.Uint32(), offset: at + headSize,
		}
		sum = headSum(sum, head)
		at = c.offset + int64(c.length)
		switch {
		case r.Uint32() != sum:
			return c.Damage(errors.New("wrong checksum on a chunk's head"))
		case !c.plausible(len(f.Chunks)):
			return c.Damage(errors.New("impossible chunk"))
		case at > size:
			return io.EOF
		case c.Type == end && at < size:
			return c.Damage(errors.New("data follows the end"))
		case c.Type == end:
			f.Complete = true
			return io.EOF
		}
		f.Chunks = append(f.Chunks, c)
	}
	return io.EOF
}

// plausible checks a chunk that has so many before it, the header included.
func (c Chunk) plausible(before int) bool {
	switch {
	case c.length > MaxPayload || c.First < 0 || c.Last < c.First:
		return false
	case before == 0:
		return c.Type == header
	case before == 1 && c.Type == Delta:
		return false
	}
	return c.Type > header && c.Type <= end
}

// Read returns a chunk's payload.
func (f *File) Read(c Chunk) ([]byte, error) {
	packed, err := f.stored(c)
	if err != nil {
		return nil, err
	}
	payload, err := Inflate(packed)
	if err != nil {
		return nil, c.Damage(err)
	}
	return payload, nil
}

// Entry returns the index of the chunk to play from to reach a stamp: the last
// that stands alone and is not after it, or else the first.
func (f *File) Entry(stamp int64) int {
	for i := len(f.Chunks) - 1; i > 0; i-- {
		if c := f.Chunks[i]; c.Type != Delta && c.First <= stamp {
			return i
		}
	}
	return 0
}

// Span returns the earliest stamp and the last chunk's last.
func (f *File) Span() (first, last int64) {
	if len(f.Chunks) == 0 {
		return 0, 0
	}
	first = f.Chunks[0].First
	for _, c := range f.Chunks {
		first, last = min(first, c.First), c.Last
	}
	return first, last
}

// Damage returns an ErrDamaged that places cause in this chunk.
func (c Chunk) Damage(cause error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrDamaged, c.offset-headSize, cause)
}

func (f *File) stored(c Chunk) ([]byte, error) {
	payload, err := f.bytes(c.offset, int(c.length))
	if err != nil {
		return nil, err
	}
	if crc32.Checksum(payload, castagnoli) != c.sum {
		return nil, c.Damage(errors.New("wrong checksum on a chunk's content"))
	}
	return payload, nil
}

func (f *File) bytes(offset int64, n int) ([]byte, error) {
	b := make([]byte, n)
	if got, err := f.in.ReadAt(b, offset); got < n {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF // io.EOF means a clean end to our callers
		}
		return nil, fmt.Errorf("read recording: %w", err)
	}
	return b, nil
}
