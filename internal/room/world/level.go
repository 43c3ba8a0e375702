package world

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/scene"
)

// A description is JSON, unless it starts with one of these.
const (
	// packedMark is followed by the JSON with a stand-in for its mesh, and the mesh.
	packedMark = "\x00"
	// hashMark is followed by the hash of a description that the receiver has.
	hashMark = "\x01"
)

const (
	// packAbove is the triangles above which a mesh is packed.
	packAbove = 64
	// levelSize is the bytes from which a scene body's description is known by its hash.
	levelSize = 1 << 10
	// maxDeflated leaves room in a message for the records beside a large one.
	maxDeflated = link.MaxBulk - 256<<10
)

var standIn = &scene.Surface{Vertices: []geom.Vec3{{}, {2: 1}, {0: 1}}, Triangles: [][3]int{{0, 1, 2}}}

// spell returns the description of a body, if a message can hold it.
func spell(name string, body scene.Body) (string, error) {
	mesh := body.Mesh
	packed := mesh != nil && len(mesh.Triangles) > packAbove
	if packed {
		body.Mesh = standIn // whoever made the body has validated its own
	}
	description, err := body.MarshalJSON()
	if packed {
		description = packet.AppendMesh(wire.AppendBytes([]byte(packedMark), description), mesh)
	}
	err = cmp.Or(err, check.Within("the size of "+name+" in bytes", len(description), 0, packet.MaxBody))
	if err == nil && len(description) > maxDeflated {
		err = check.Within("the compressed size of "+name+" in bytes", len(container.Deflate(nil, description)), 0, maxDeflated)
	}
	if err != nil {
		return "", err
	}
	return string(description), nil
}

// ParseDescription is the inverse of [Describe].
func ParseDescription(description string) (scene.Body, error) {
	if strings.HasPrefix(description, hashMark) {
		return scene.Body{}, errors.New("it names a level that this peer does not have")
	}
	rest, packed := strings.CutPrefix(description, packedMark)
	if !packed {
		return scene.ParseBody([]byte(description))
	}
	r := wire.NewReader([]byte(rest))
	body, err := scene.ParseBody(r.Bytes(packet.MaxBody))
	body.Mesh = packet.ReadMesh(r)
	if err := cmp.Or(r.Err(), err); err != nil {
		return scene.Body{}, err
	}
	return body, body.Validate()
}

// Levels are the large descriptions of a peer's own scene, by hash.
type Levels map[uint64]string

// LevelsOf describes the bodies of a valid scene that have a mesh or a height
// field. It refuses one that is too large to send.
func LevelsOf(bodies []scene.Body) (Levels, error) {
	levels := Levels{}
	for i := range bodies {
		b := &bodies[i]
		if b.Mesh == nil && b.HeightField == nil && !slices.ContainsFunc(b.Shapes, func(p scene.Part) bool { return p.Mesh != nil || p.HeightField != nil }) {
			continue
		}
		description, err := Describe(*b)
		if err != nil {
			return nil, err
		}
		if len(description) >= levelSize && len(levels) < packet.MaxIDs {
			levels[hashOf(description)] = description
		}
	}
	return levels, nil
}

func hashOf(description string) uint64 {
	seal := packet.SealOf(description)
	return binary.LittleEndian.Uint64(seal[:])
}

// Abridged returns an object's description, or only its hash if that is among a peer's.
func (o *Object) Abridged(known []uint64) string {
	if len(known) > 0 && len(o.Description) >= levelSize && packet.FromScene(o.ID) {
		if hash := hashOf(o.Description); slices.Contains(known, hash) {
			return string(wire.AppendUint64([]byte(hashMark), hash))
		}
	}
	return o.Description
}

// Expand undoes [Object.Abridged].
func (l Levels) Expand(description string) string {
	if hash, ok := strings.CutPrefix(description, hashMark); ok {
		return cmp.Or(l[wire.NewReader([]byte(hash)).Uint64()], description)
	}
	return description
}
