package smoothbench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/baton/baton/geom"
)

// The picture has a row for each course and a panel for each method. Sizes are
// in pixels.
const (
	panelWidth, panelHeight = 420, 150
	margin, heading         = 16, 44
	caption                 = 26
	// A panel shows this many frames before and after the outage.
	leadFrames, trailFrames = 36, 48
)

const svgStyle = `<style>
text{font:13px system-ui,sans-serif;fill:#1f2328}
.title{font-size:15px;font-weight:600}.note{fill:#59636e}
.panel{fill:#f6f8fa}.truth{fill:none;stroke:#c4cbd3;stroke-width:7;stroke-linecap:round;stroke-linejoin:round}
.outage{stroke:#f3d98b}
.frames{fill:none;stroke-width:4;stroke-linecap:round}.way{fill:none;stroke-width:.7}
.reference{stroke:#cf222e}.baton{stroke:#0969da}
</style>
`

// SVG draws the outage of each result's typical run, with a dot for each frame.
func SVG(results []Result) string {
	const rowHeight = caption + panelHeight + margin/2
	width, height := 2*panelWidth+3*margin, heading+len(results)*rowHeight+2*margin
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" role="img">`+"\n", width, height)
	svg.WriteString("<title>Paths shown through a 500 ms outage</title>\n" + svgStyle)
	fmt.Fprintf(&svg, `<rect width="%d" height="%d" rx="8" fill="#fff"/>`+"\n", width, height)
	left, right := margin, panelWidth+2*margin
	label(&svg, left, heading-14, "title", "100 ms buffer, linear interpolation")
	label(&svg, right, heading-14, "title", "Baton, from the same packets")
	for i, r := range results {
		top := heading + i*rowHeight
		panel(&svg, left, top, r.Typical, r.Typical.Reference, "reference")
		panel(&svg, right, top, r.Typical, r.Typical.Baton, "baton")
	}
	label(&svg, left, height-margin, "note",
		"One dot a frame. The band is the true path, yellow in a 500 ms outage. Errors: one 12 s run at 80 ± 20 ms, 10% loss.")
	svg.WriteString("</svg>\n")
	return svg.String()
}

func label(svg *strings.Builder, x, y int, class, text string) {
	fmt.Fprintf(svg, `<text x="%d" y="%d" class="%s">%s</text>`+"\n", x, y, class, text)
}

func panel(svg *strings.Builder, x, y int, run Run, shown []geom.Vec3, class string) {
	score := run.Score(shown)
	label(svg, x, y+caption-8, "note", fmt.Sprintf("%s: RMS error %.1f cm, worst %.1f cm", run.Course.Name, score.RMS*100, score.Worst*100))
	fmt.Fprintf(svg, `<g transform="translate(%d %d)"><rect class="panel" width="%d" height="%d" rx="6"/>`+"\n", x, y+caption, panelWidth, panelHeight)

	from, to := run.Cut-leadFrames, run.Mended+trailFrames
	lens := newLens(run.Course.view, run.Truth[from:to], run.Reference[from:to], run.Baton[from:to])
	path := func(class, format string, points []geom.Vec3) {
		fmt.Fprintf(svg, `<path class="%s" d="`, class)
		for i, p := range points {
			px, py := lens.project(p)
			if i == 0 {
				fmt.Fprintf(svg, "M%.1f %.1f", px, py)
			}
			fmt.Fprintf(svg, format, px, py)
		}
		svg.WriteString("\"/>\n")
	}
	const line, dots = "L%.1f %.1f", "M%.1f %.1fh0"
	path("truth", line, run.Truth[from:to])
	path("truth outage", line, run.Truth[run.Cut+delayFrames:run.Mended+delayFrames+1])
	path("way "+class, line, shown[from:to])
	path("frames "+class, dots, shown[from:to])
	svg.WriteString("</g>\n")
}

// view is the side from which a course is drawn.
type view int

const (
	fromAbove view = iota
	fromTheSide
)

// lens maps the world onto a panel, at the same scale in both directions and
// with the way of travel to the right.
type lens struct {
	right, up        geom.Vec3
	centreX, centreY float64
	scale            float64
}

func newLens(v view, truth []geom.Vec3, shown ...[]geom.Vec3) lens {
	way := truth[len(truth)-1].Sub(truth[0])
	l := lens{right: way.Scale(1 / way.Len())}
	if v == fromAbove {
		l.up = geom.Vec3{1: 1}.Cross(l.right)
	} else {
		way[1] = 0
		l.right, l.up = way.Scale(1/way.Len()), geom.Vec3{1: 1}
	}
	extent := func(axis geom.Vec3) (centre, size float64) {
		low, high := math.Inf(1), math.Inf(-1)
		for _, p := range append(slices.Concat(shown...), truth...) {
			low, high = min(low, p.Dot(axis)), max(high, p.Dot(axis))
		}
		return (low + high) / 2, high - low
	}
	var width, height float64
	l.centreX, width = extent(l.right)
	l.centreY, height = extent(l.up)
	l.scale = min((panelWidth-2*margin)/width, (panelHeight-2*margin)/height)
	return l
}

func (l lens) project(p geom.Vec3) (x, y float64) {
	return panelWidth/2 + (p.Dot(l.right)-l.centreX)*l.scale, panelHeight/2 - (p.Dot(l.up)-l.centreY)*l.scale
}
