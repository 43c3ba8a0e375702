package baton

import "github.com/baton/baton/scene"

// reachOf returns the distance from a moving body's origin to its farthest point.
func reachOf(body *Body) float64 {
	reach := shapeReach(&body.Shape)
	for i := range body.Shapes {
		reach = max(reach, body.Shapes[i].Pos.Len()+shapeReach(&body.Shapes[i].Shape))
	}
	return reach
}

func shapeReach(shape *scene.Shape) float64 {
	reach := max(shape.Box.Len()/2, shape.Sphere)
	if c := shape.Capsule; c != nil {
		reach = c.Length/2 + c.Radius
	}
	for _, point := range shape.Hull {
		reach = max(reach, point.Len())
	}
	return reach
}
