package smoothbench_test

import (
	"encoding/xml"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/cmd/bench/internal/smoothbench"
)

var compared = sync.OnceValues(func() ([]smoothbench.Result, error) {
	courses, err := smoothbench.Courses()
	if err != nil {
		return nil, err
	}
	results := make([]smoothbench.Result, len(courses))
	for i, course := range courses {
		if results[i], err = smoothbench.Compare(course, 1, 21); err != nil {
			return nil, err
		}
	}
	return results, nil
})

func compareAll(t *testing.T) []smoothbench.Result {
	t.Helper()
	results, err := compared()
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestBatonBeatsTheReferenceOnEveryCourse(t *testing.T) {
	leastGain := map[string]float64{"circle": 60, "slalom": 100, "bouncing ball": 15, "tumbling crate": 2.5}
	for _, r := range compareAll(t) {
		if gain := r.Reference.RMS / r.Baton.RMS; gain < leastGain[r.Course] {
			t.Errorf("%s: the RMS error is %.1f times smaller, want %v", r.Course, gain, leastGain[r.Course])
		}
		if r.Baton.Jolt > r.OwnJolt+0.05 {
			t.Errorf("%s: a jolt of %.3f m, where the truth has %.3f m", r.Course, r.Baton.Jolt, r.OwnJolt)
		}
	}
}

func TestReferenceGivesItsPublishedErrorOnTheCircle(t *testing.T) {
	if got := compareAll(t)[0].Reference; math.Abs(got.RMS-0.186) > 0.02 || math.Abs(got.Worst-1.31) > 0.2 {
		t.Errorf("got %+v, want about 0.186 m RMS and 1.31 m at worst", got)
	}
}

func TestTableAndPictureShowEveryCourse(t *testing.T) {
	results := compareAll(t)
	table, svg := smoothbench.Table(results), smoothbench.SVG(results)
	var picture struct {
		Panels []struct{} `xml:"g"`
	}
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil || len(picture.Panels) != 2*len(results) || strings.Contains(svg, "NaN") {
		t.Errorf("the picture has %d panels, or a NaN (error: %v)", len(picture.Panels), err)
	}
	for _, r := range results {
		if !strings.Contains(table, r.Course) {
			t.Errorf("the table lacks the %s", r.Course)
		}
	}
}
