// Package physicsbench steps a scene and measures it.
package physicsbench

import (
	"context"
	"fmt"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// Result is what a run took, and the world that it left.
type Result struct {
	MsPerStep float64     `json:"ms_per_step"`
	Awake     int         `json:"awake"`
	Hash      string      `json:"hash"`
	Final     []geom.Vec3 `json:"final"`
}

func (r Result) String() string {
	return fmt.Sprintf("%.3f ms a step, %d of %d bodies awake, hash %s", r.MsPerStep, r.Awake, len(r.Final), r.Hash)
}

// Run steps the scene at 60 Hz. Only the stepping is timed.
func Run(ctx context.Context, s *scene.Scene, steps, workers int) (Result, error) {
	config := s.Config()
	config.Workers = workers
	world, ids, err := s.Build(config)
	if err != nil {
		return Result{}, err
	}
	start := time.Now()
	for range steps {
		if ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		}
		world.Step()
	}
	result := Result{
		MsPerStep: time.Since(start).Seconds() * 1000 / float64(max(steps, 1)),
		Awake:     world.Stats().Awake,
		Hash:      fmt.Sprintf("%016x", world.Hash()),
		Final:     make([]geom.Vec3, len(ids)),
	}
	for i, id := range ids {
		state, _ := world.State(id)
		result.Final[i] = state.Position.Floats()
	}
	return result, nil
}
