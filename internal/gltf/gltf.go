// Package gltf reads the triangles of a glTF 2.0 model, as text or binary. It
// never reads images, and gives the same bits on every machine.
package gltf

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// maxWork bounds the numbers that are read and the nodes that are visited, since
// a small file can name one mesh any number of times.
const maxWork = 1 << 25

type document struct {
	Asset              struct{ Version string }
	ExtensionsRequired []string
	Scene              uint
	Scenes             []struct{ Nodes []uint }
	Nodes              []node
	Meshes             []struct{ Primitives []primitive }
	Accessors          []accessor
	BufferViews        []struct{ Buffer, ByteOffset, ByteLength, ByteStride uint32 }
	Buffers            []struct{ URI string }
}

type reader struct {
	document
	open    func(path string) ([]byte, error)
	chunk   []byte // a GLB's own buffer
	buffers map[uint][]byte
	work    int
	visited map[uint]bool
	emit    func(corners [3][3]float64) error
}

// Read calls emit for each triangle of the default scene, anticlockwise as seen
// from its front. It gets the buffers that lie in other files from open.
func Read(file []byte, open func(path string) ([]byte, error), emit func(corners [3][3]float64) error) error {
	r := reader{open: open, emit: emit, buffers: map[uint][]byte{}, visited: map[uint]bool{}}
	text, err := r.unpack(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &r.document); err != nil {
		return fmt.Errorf("it is not glTF: %w", err)
	}
	if !strings.HasPrefix(r.Asset.Version, "2.") {
		return fmt.Errorf("it is glTF version %.20q: export it as 2.0", r.Asset.Version)
	}
	if i := slices.IndexFunc(r.ExtensionsRequired, unreadable); i >= 0 {
		return fmt.Errorf("it needs the extension %.60q: export it without", r.ExtensionsRequired[i])
	}
	scene, err := item("scene", r.Scenes, r.Scene)
	if err != nil {
		return err
	}
	return r.walk(scene.Nodes)
}

// unreadable reports whether an extension may change where the triangles are.
func unreadable(extension string) bool {
	harmless := []string{"_materials_", "_texture_", "_lights_", "_techniques_", "KHR_mesh_quantization"}
	return !slices.ContainsFunc(harmless, func(part string) bool { return strings.Contains(extension, part) })
}

// unpack returns a file's JSON, and keeps its binary chunk if it has one.
func (r *reader) unpack(file []byte) (text []byte, err error) {
	const header, chunkHeader = 12, 8
	if len(file) < header || string(file[:4]) != "glTF" {
		return file, nil
	}
	if version := binary.LittleEndian.Uint32(file[4:]); version != 2 {
		return nil, fmt.Errorf("it is GLB version %d: export it as 2", version)
	}
	for rest := file[header:]; len(rest) >= chunkHeader; {
		size, kind := binary.LittleEndian.Uint32(rest), string(rest[4:chunkHeader])
		if uint64(size) > uint64(len(rest)-chunkHeader) {
			return nil, errors.New("it ends too soon: is it cut off?")
		}
		chunk := rest[chunkHeader:][:size]
		if kind == "JSON" && text == nil {
			text = chunk
		} else if kind == "BIN\x00" && r.chunk == nil {
			r.chunk = chunk
		}
		rest = rest[chunkHeader:][size:]
	}
	return text, nil
}

func (r *reader) buffer(index uint) (data []byte, err error) {
	if data, ok := r.buffers[index]; ok {
		return data, nil
	}
	buffer, err := item("buffer", r.Buffers, index)
	if err != nil {
		return nil, err
	}
	_, encoded, _ := strings.Cut(buffer.URI, ";base64,")
	switch path, badEscape := url.PathUnescape(buffer.URI); {
	case buffer.URI == "":
		data = r.chunk
	case strings.HasPrefix(buffer.URI, "data:"):
		data, err = base64.StdEncoding.DecodeString(encoded)
	case strings.Contains(buffer.URI, "://"):
		err = fmt.Errorf("%.80q is not a file beside the model", buffer.URI)
	case badEscape != nil:
		data, err = r.open(buffer.URI)
	default:
		data, err = r.open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("buffer %d: %w", index, err)
	}
	r.buffers[index] = data
	return data, r.spend(uint64(len(data)) / 16)
}

func (r *reader) spend(work uint64) error {
	if work > uint64(maxWork-r.work) {
		return errors.New("it is too large: export a simpler model for collisions")
	}
	r.work += int(work)
	return nil
}

func item[T any](what string, list []T, index uint) (*T, error) {
	if index >= uint(len(list)) {
		return nil, fmt.Errorf("there is no %s %d", what, index)
	}
	return &list[index], nil
}
