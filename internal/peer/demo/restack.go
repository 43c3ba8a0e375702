package demo

import (
	"slices"

	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/scene"
)

// Restack has a member put the scene's loose bodies back as they started, by
// spawning them anew. It leaves cars, and whatever a joint ties.
func (m *Member) Restack() error {
	return m.With(func(room protocol.Room) error {
		for _, body := range looseBodies(m.scene) {
			if _, exists := room.Body(body.Name); exists {
				if err := room.Despawn(body.Name); err != nil {
					return err
				}
			}
			if err := room.Spawn(body); err != nil {
				return err
			}
		}
		return nil
	})
}

func looseBodies(world *scene.Scene) []scene.Body {
	tied := make(map[string]bool)
	for _, body := range world.Bodies {
		for _, joint := range body.Joints {
			tied[body.Name], tied[joint.To] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(world.Bodies), func(body scene.Body) bool {
		return body.Static() || body.Vehicle != nil || body.Policy == scene.Locked || tied[body.Name]
	})
}
