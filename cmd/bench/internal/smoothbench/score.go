package smoothbench

import (
	"math"
	"slices"

	"github.com/baton/baton/geom"
)

// recovered is the error, in metres, at which an outage counts as over.
const recovered = 0.05

// Score is how well a method followed the truth, in metres and seconds.
type Score struct {
	RMS   float64 `json:"rms"`
	Worst float64 `json:"worst"`
	// Jolt is the largest change of the motion from one frame to the next.
	Jolt float64 `json:"jolt"`
	// Recovery is the time from the end of the outage until fresh data is
	// shown and the error is under 5 cm.
	Recovery float64 `json:"recovery"`
}

// Score measures one of the run's paths.
func (r Run) Score(shown []geom.Vec3) Score {
	var s Score
	for i, pos := range shown {
		miss := pos.Dist(r.Truth[i])
		s.RMS += miss * miss
		s.Worst = max(s.Worst, miss)
		if i >= 2 {
			s.Jolt = max(s.Jolt, pos.Sub(shown[i-1]).Dist(shown[i-1].Sub(shown[i-2])))
		}
	}
	s.RMS = math.Sqrt(s.RMS / float64(len(shown)))
	back := r.Resumed
	for back < len(shown) && shown[back].Dist(r.Truth[back]) >= recovered {
		back++
	}
	s.Recovery = float64(back-r.Mended) / frameRate
	return s
}

// median returns the median of each figure.
func median(scores []Score) Score {
	of := func(figure func(Score) float64) float64 {
		var values []float64
		for _, s := range scores {
			values = append(values, figure(s))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return Score{
		RMS:      of(func(s Score) float64 { return s.RMS }),
		Worst:    of(func(s Score) float64 { return s.Worst }),
		Jolt:     of(func(s Score) float64 { return s.Jolt }),
		Recovery: of(func(s Score) float64 { return s.Recovery }),
	}
}

// Result is the median scores on one course.
type Result struct {
	Course    string `json:"course"`
	Reference Score  `json:"reference"`
	Baton     Score  `json:"baton"`
	// OwnJolt is the jolt of the true path, which a bounce has by nature.
	OwnJolt float64 `json:"own_jolt"`
	// Typical is the run whose RMS error with Baton is the median.
	Typical Run `json:"-"`
}

// Compare watches a course once for each of some consecutive seeds. There must
// be at least one.
func Compare(course Course, firstSeed uint64, seeds int) (Result, error) {
	runs, reference, baton := make([]Run, seeds), make([]Score, seeds), make([]Score, seeds)
	for i := range runs {
		run, err := Watch(course, firstSeed+uint64(i))
		if err != nil {
			return Result{}, err
		}
		runs[i], reference[i], baton[i] = run, run.Score(run.Reference), run.Score(run.Baton)
	}
	result := Result{Course: course.Name, Reference: median(reference), Baton: median(baton)}
	result.Typical = runs[slices.IndexFunc(baton, func(s Score) bool { return s.RMS == result.Baton.RMS })]
	result.OwnJolt = result.Typical.Score(result.Typical.Truth).Jolt
	return result, nil
}
