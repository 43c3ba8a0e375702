//go:build js

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/baton/baton"
)

const (
	pixelsPerMetre = 18
	gridMetres     = 5
)

var (
	canvas  = document.Call("getElementById", "yard")
	pen     = canvas.Call("getContext", "2d")
	status  = document.Call("getElementById", "status")
	colours = []string{"#4cc2ff", "#ffb454", "#7ee08a", "#ff7a90", "#c39bff", "#f2e96b"}
)

// showStatus sets text, never markup, since the peers choose their own names.
func showStatus(text string) {
	if status.Get("textContent").String() != text {
		status.Set("textContent", text)
	}
}

// draw shows the yard from above, round the player's car, with +z up the screen.
func (g *game) draw() {
	if !g.room.Ready() {
		showStatus("Getting the world…")
		return
	}
	ratio := window.Get("devicePixelRatio").Float()
	width, height := canvas.Get("clientWidth").Float()*ratio, canvas.Get("clientHeight").Float()*ratio
	canvas.Set("width", width) // This also clears it.
	canvas.Set("height", height)

	var centre baton.Vec3
	if g.car != nil {
		centre = g.car.Shown().Pos
	}
	scale := pixelsPerMetre * ratio
	pen.Call("setTransform", -scale, 0, 0, -scale, width/2+centre[0]*scale, height/2+centre[2]*scale)
	pen.Set("lineWidth", 0.08)
	drawGrid(centre, max(width, height)/scale/2)

	peers, owned := g.room.Peers(), map[string]int{}
	for object := range g.room.Objects() {
		if !object.Static() {
			owned[object.Owner()]++
			drawObject(object, colours[max(slices.Index(peers, object.Owner()), 0)%len(colours)])
		}
	}

	var lines []string
	for _, peer := range peers {
		line := fmt.Sprintf("%s simulates %d", peer, owned[peer])
		if peer == g.room.Name() {
			line += " (you)"
		}
		lines = append(lines, line)
	}
	showStatus(strings.Join(lines, "\n"))
}

func drawGrid(centre baton.Vec3, reach float64) {
	reach = gridMetres * math.Ceil(reach/gridMetres+1)
	x, z := gridMetres*math.Round(centre[0]/gridMetres), gridMetres*math.Round(centre[2]/gridMetres)
	pen.Call("beginPath")
	for d := -reach; d <= reach; d += gridMetres {
		pen.Call("moveTo", x+d, z-reach)
		pen.Call("lineTo", x+d, z+reach)
		pen.Call("moveTo", x-reach, z+d)
		pen.Call("lineTo", x+reach, z+d)
	}
	pen.Set("strokeStyle", "#242b37")
	pen.Call("stroke")
}

// drawObject draws a box by its heading alone, and any other shape as a disc.
func drawObject(object *baton.Object, colour string) {
	body, pose := object.Body(), object.Shown()
	forward := pose.Rot.Rotate(baton.Vec3{0, 0, 1})
	pen.Call("save")
	pen.Call("translate", pose.Pos[0], pose.Pos[2])
	pen.Call("rotate", -math.Atan2(forward[0], forward[2]))
	pen.Call("beginPath")
	size := body.Box
	if size[0] > 0 {
		pen.Call("rect", -size[0]/2, -size[2]/2, size[0], size[2])
	} else {
		pen.Call("arc", 0, 0, max(body.Sphere, 0.3), 0, 2*math.Pi)
	}
	pen.Set("fillStyle", colour)
	pen.Set("strokeStyle", "#14181f")
	pen.Call("fill")
	pen.Call("stroke")
	if body.Vehicle != nil {
		pen.Set("fillStyle", "#14181faa")
		pen.Call("fillRect", -0.4*size[0], 0.1*size[2], 0.8*size[0], 0.15*size[2]) // the windscreen
	}
	pen.Call("restore")
}
