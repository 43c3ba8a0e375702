package scene_test

import (
	"encoding/json"
	"fmt"

	"github.com/baton/baton/scene"
)

func Example() {
	ball := scene.Sphere("ball", 0.5, 2).At(0, 4, 0)
	ball.Restitution = 0.5
	file, _ := json.Marshal(scene.Scene{Bodies: []scene.Body{ball}})
	fmt.Println(string(file))
	// Output: {"version":1,"bodies":[{"name":"ball","sphere":0.5,"mass":2,"pos":[0,4,0],"restitution":0.5}]}
}

func ExampleParse() {
	_, err := scene.Parse([]byte(`{"bodies":[
  {"sphere":1,"restitusion":0.5}]}`))
	fmt.Println(err)
	// Output: line 2, column 15: bodies[0]: unknown field "restitusion": did you mean "restitution"?
}
