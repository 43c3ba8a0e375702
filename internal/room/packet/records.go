package packet

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/wire"
)

// Birth tells apart the objects that have borne one name. It is zero for a
// scene's bodies, so that they are the same objects whoever loads them.
type Birth struct {
	Time    time.Duration
	Spawner authority.PeerID
	// Seal is the fingerprint of a spawned object's description, so that a
	// spawner cannot give one object two. It is computed, not sent.
	Seal Seal
}

// Seal fingerprints a body's description.
type Seal [sha256.Size]byte

// SealOf returns the Seal of a description.
func SealOf(description string) Seal { return sha256.Sum256([]byte(description)) }

// Compare orders two births under one name. The later one stays.
func (b Birth) Compare(other Birth) int {
	return cmp.Or(cmp.Compare(b.Time, other.Time), cmp.Compare(b.Spawner, other.Spawner), bytes.Compare(b.Seal[:], other.Seal[:]))
}

const sceneBit = 1 << 63

// ID returns the identity of the object that was born under a name.
func (b Birth) ID(name string) authority.ObjectID {
	origin := wire.AppendUint64(wire.AppendUint64(make([]byte, 0, 128), uint64(b.Time)), uint64(b.Spawner))
	sum := sha256.Sum256(append(append(origin, b.Seal[:]...), name...))
	id := authority.ObjectID(binary.LittleEndian.Uint64(sum[:])) &^ sceneBit
	if b == (Birth{}) {
		id |= sceneBit
	}
	return id
}

// FromScene reports whether an object came from a scene.
func FromScene(id authority.ObjectID) bool { return id&sceneBit != 0 }

// Record is all that a peer needs to create an object.
type Record struct {
	Name  string
	Birth Birth
	// Body is a scene body in JSON, without what Name and State give.
	Body  string
	Claim authority.Claim
	State Stamped
	// Hearsay says that only a hub has named its sender. It is not sent.
	Hearsay bool
}

// Records introduces objects. It packs best when they are in order of name.
type Records []Record

// The columns of a Records message.
const (
	bodies = iota
	names
	origins
	details
	// Each number of a pose has two columns. Its low byte is mostly noise, which
	// would spoil the code table of the rest.
	poses
	columns = poses + 2*poseNumbers
)

// poseColumn returns the first of the two columns for the nth number of a pose.
// A rotation's are ordered so that any turn about one axis leaves the same two at zero.
func poseColumn(pose *[poseNumbers]int64, n int) int {
	const largest = 3 // the number that says which component is left out
	if n > largest {
		n = [4][3]int{{4, 5, 6}, {4, 6, 5}, {5, 6, 4}, {6, 5, 4}}[pose[largest]&3][n-largest-1]
	}
	return poses + 2*n
}

func (m Records) append(b []byte) []byte {
	var column [columns][]byte
	bodyIndex := map[string]int{}
	previous := &Record{}
	var scratch, lastOrigin, lastDetails []byte
	for i := range m {
		record := &m[i]
		index, known := bodyIndex[record.Body]
		if !known {
			bodyIndex[record.Body] = len(bodyIndex) + 1
			column[bodies] = wire.AppendString(column[bodies], record.Body)
		}
		shared := sharedPrefix(previous.Name, record.Name)
		column[names] = wire.AppendString(wire.AppendCount(column[names], shared), record.Name[shared:])
		scratch = wire.AppendUvarint(wire.AppendCount(scratch[:0], index), uint64(record.Birth.Time))
		scratch = appendClaim(wire.AppendUint64(scratch, uint64(record.Birth.Spawner)), record.Claim, Ends{})
		column[origins] = appendChange(column[origins], scratch, &lastOrigin)
		scratch = appendDetails(scratch[:0], &record.State)
		column[details] = appendChange(column[details], scratch, &lastDetails)
		pose := poseOf(&record.State.State, &previous.State.State)
		for n, number := range pose {
			at := poseColumn(&pose, n)
			column[at], column[at+1] = append(column[at], byte(number)), wire.AppendVarint(column[at+1], number>>8)
		}
		previous = record
	}
	for i, c := range column {
		// The reader adds a zero for each record, so a column of them costs nothing.
		column[i] = wire.AppendBytes(nil, c[:max(len(bytes.TrimRight(c, "\x00")), len(c)-len(m))])
	}
	return container.Deflate(wire.AppendCount(append(b, kindRecords), len(m)), column[:]...)
}

// appendChange appends a field, or an empty one if it is the same as the last.
func appendChange(b, field []byte, last *[]byte) []byte {
	if bytes.Equal(field, *last) {
		return wire.AppendBytes(b, nil)
	}
	*last = append((*last)[:0], field...)
	return wire.AppendBytes(b, field)
}

func readChange(r *wire.Reader, last *[]byte) []byte {
	if field := r.Bytes(maxInflated); len(field) > 0 {
		*last = field
	}
	return *last
}

func readRecords(r *wire.Reader) Records {
	records := make(Records, r.Count(MaxRecords))
	column := readColumns(r, len(records))
	var known []string
	var seals []Seal
	var lastOrigin, lastDetails []byte
	previous := &Record{}
	for i := range records {
		record := &records[i]
		origin := wire.NewReader(readChange(column[origins], &lastOrigin))
		detail := wire.NewReader(readChange(column[details], &lastDetails))
		index := origin.Count(len(known))
		if index == 0 {
			body := column[bodies].String(MaxBody)
			known, seals = append(known, body), append(seals, SealOf(body))
			index = len(known)
		}
		record.Body = known[index-1]
		shared := column[names].Count(len(previous.Name))
		record.Name = previous.Name[:shared] + column[names].String(maxName-shared)
		record.Birth = Birth{Time: time.Duration(readAtMost(origin, uint64(2*MaxClock))), Spawner: authority.PeerID(origin.Uint64())}
		if record.Birth != (Birth{}) {
			record.Birth.Seal = seals[index-1]
		}
		record.Claim = readClaim(origin, Ends{})
		var pose [poseNumbers]int64
		for n := range pose {
			at := poseColumn(&pose, n)
			pose[n] = int64(column[at].Byte()) | column[at+1].Varint()<<8
		}
		record.State = readDetails(detail, pose, &previous.State.State)
		if err := cmp.Or(origin.Err(), detail.Err()); err != nil {
			r.Fail(err)
			return nil
		}
		previous = record
	}
	for _, c := range column {
		if c.Err() != nil {
			r.Fail(c.Err())
		}
	}
	return records
}

func readColumns(r *wire.Reader, records int) (column [columns]*wire.Reader) {
	data, err := container.InflateAtMost(r.Rest(), maxInflated)
	if err != nil {
		r.Fail(fmt.Errorf("%w: %w", ErrMalformed, err))
	}
	all := wire.NewReader(data)
	for i := range column {
		column[i] = wire.NewReader(append(slices.Clip(all.Bytes(maxInflated)), make([]byte, records)...))
	}
	if all.Err() != nil {
		r.Fail(all.Err())
	}
	return column
}

func sharedPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
