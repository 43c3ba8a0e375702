// Package physics is a deterministic 3D rigid-body engine.
//
// A [World] holds bodies made of spheres, boxes, capsules, convex hulls and
// triangle meshes, the joints between them, ray-cast cars and characters.
// [World.Step] advances it by one fixed step. Units are metres, kilograms, seconds and
// radians; y is up and the axes are right-handed.
//
// # Determinism
//
// The engine computes with integers only. Two worlds with the same [Config]
// that get the same calls in the same order hold the same bits, and give the
// same events and query results in the same order, whatever the processor, the
// number of workers, or the use of vector code. That also holds across
// [World.Save] and [World.Restore], and across [World.MarshalBinary] and
// [World.UnmarshalBinary]. Pinned hashes are tested on amd64, 386, arm64 and
// js/wasm. Results may change between releases. [Revision] then rises, and
// Config.Revision keeps the old ones.
//
// # Working range
//
// The Min and Max constants give the range of sizes, masses, speeds and
// distances. Input outside it is refused with an error that wraps [ErrRange],
// and changes nothing.
//
// A World is not safe for concurrent use. It holds no goroutine between steps
// and needs no closing.
package physics
