package packet

import (
	"bytes"
	"cmp"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/baton/baton/authority"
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

// worthDeflating is the size below which the compressor's tables cost more than they save.
const worthDeflating = 300

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // only a bad level fails
	return w
}}

func (m Records) append(b []byte) []byte {
	var column [columns][]byte
	bodyIndex := map[string]int{}
	previous := &Record{}
	for i := range m {
		record := &m[i]
		index, known := bodyIndex[record.Body]
		if !known {
			bodyIndex[record.Body] = len(bodyIndex) + 1
			column[bodies] = wire.AppendString(column[bodies], record.Body)
		}
		shared := sharedPrefix(previous.Name, record.Name)
		column[names] = wire.AppendString(wire.AppendCount(column[names], shared), record.Name[shared:])
		origin := wire.AppendUvarint(wire.AppendCount(column[origins], index), uint64(record.Birth.Time))
		origin = wire.AppendUint64(origin, uint64(record.Birth.Spawner))
		column[origins] = appendClaim(origin, record.Claim, Ends{})
		for n, number := range poseOf(&record.State.State, &previous.State.State) {
			low, high := &column[poses+2*n], &column[poses+2*n+1]
			*low, *high = append(*low, byte(number)), wire.AppendVarint(*high, number>>8)
		}
		column[details] = appendDetails(column[details], &record.State)
		previous = record
	}
	return appendColumns(wire.AppendCount(append(b, kindRecords), len(m)), column)
}

func appendColumns(b []byte, column [columns][]byte) []byte {
	size := 0
	for i, c := range column {
		column[i] = wire.AppendBytes(nil, c)
		size += len(c)
	}
	if size < worthDeflating {
		return append(appendBool(b, false), bytes.Join(column[:], nil)...)
	}
	out := bytes.NewBuffer(appendBool(b, true))
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(out)
	// Writing to a buffer cannot fail. A flush gives each column its own code table.
	for _, c := range column {
		_, _ = w.Write(c)
		_ = w.Flush()
	}
	_ = w.Close()
	return out.Bytes()
}

func readRecords(r *wire.Reader) Records {
	records := make(Records, r.Count(MaxRecords))
	column := readColumns(r)
	var known []string
	var seals []Seal
	previous := &Record{}
	for i := range records {
		record, origin := &records[i], column[origins]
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
			pose[n] = int64(column[poses+2*n].Byte()) | column[poses+2*n+1].Varint()<<8
		}
		record.State = readDetails(column[details], pose, &previous.State.State)
		previous = record
	}
	for _, c := range column {
		if c.Err() != nil {
			r.Fail(c.Err())
		}
	}
	return records
}

func readColumns(r *wire.Reader) (column [columns]*wire.Reader) {
	deflated, data := r.Byte() != 0, r.Rest()
	if deflated {
		var err error
		if data, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data)), maxInflated)); err != nil {
			r.Fail(fmt.Errorf("%w: %w", ErrMalformed, err))
		}
	}
	all := wire.NewReader(data)
	for i := range column {
		column[i] = wire.NewReader(all.Bytes(maxInflated))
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
