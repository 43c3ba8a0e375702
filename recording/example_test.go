package recording_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

func Example() {
	var file bytes.Buffer
	writer, err := recording.NewWriter(&file)
	if err != nil {
		log.Fatal(err)
	}
	ball := scene.Sphere("ball", 0.5, 2)
	ball.Vel[0] = 3
	for now := time.Duration(0); now < 10*time.Second; now += 50 * time.Millisecond {
		object := recording.Object{Body: &ball, Owner: "red", Motion: ball.Motion().Advance(now.Seconds())}
		if err := writer.Write(recording.Frame{Time: now, Objects: []recording.Object{object}}); err != nil {
			log.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}

	player, err := recording.NewPlayer(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err == nil {
		err = player.Seek(7 * time.Second)
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range player.Frame().Objects {
		fmt.Println(object.Body.Name, object.Motion.Pos)
	}
	// Output: ball [21 0 0]
}
