package solver

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/baton/baton/fixed"
)

func TestLayoutFillsCacheLines(t *testing.T) {
	if size := unsafe.Sizeof(Body{}); size != 64 {
		t.Errorf("a Body has %d bytes, and the assembly expects 64", size)
	}
	if size := unsafe.Sizeof(Bundle{}); size%64 != 0 {
		t.Errorf("a Bundle has %d bytes, which is not whole cache lines", size)
	}
}

// randomProblem fills bundles with numbers of up to the given bits, sensible or not.
func randomProblem(random *rand.Rand, count, bits int) ([]Bundle, []Body) {
	fill := func(twins []twin) {
		for i := range twins {
			twins[i] = twin{int32(random.Uint32()) >> (32 - bits), int32(random.Uint32()) >> (32 - bits)}
		}
	}
	fillWide := func(w []wide) {
		for i := range w {
			fill(w[i][:])
		}
	}
	fillRow := func(r *row) {
		fillWide(r.lever[:])
		fillWide(r.turn[:])
		fill(r.mass[:])
		fill(r.state[:])
	}
	bodies := make([]Body, 64)
	for i := 1; i < len(bodies); i++ {
		fill(bodies[i].Velocity.parts[:])
		fill(bodies[i].moved.parts[:])
	}
	bundles := make([]Bundle, count)
	for i := range bundles {
		u := &bundles[i]
		u.Reset(1+int32(i*4/count), 0)
		for j, body := range random.Perm(len(bodies) - 1)[:2*Lanes] {
			u.read[j%2][j/2] = int32(body + 1)
		}
		u.write = u.read
		fill(u.share[:])
		fill(u.friction[:])
		fillWide(u.normal[:])
		fillWide(u.tangents[:])
		rows := []*row{&u.twist, &u.slides[0], &u.slides[1], &u.pushes[0], &u.pushes[1], &u.pushes[2], &u.pushes[3]}
		for _, r := range rows {
			fillRow(r)
		}
		// The kernels have short cuts for a body that is still, and for a contact that bears nothing.
		for _, r := range rows {
			for axis := range r.turn {
				r.turn[axis][0].a = 0
			}
			r.state[i%Lanes] = twin{b: r.state[i%Lanes].b | maxGap>>(i%2*20)}
		}
		u.read[0][0], u.write[0][0], u.share[0].a = 0, 0, 0
	}
	return bundles, bodies
}

var testTuning = NewTuning(NewSoftness(fixed.One/4, 10*fixed.One))

func TestKernelsGiveTheSameBits(t *testing.T) {
	for seed := range uint64(200) {
		bundles, bodies := randomProblem(rand.New(rand.NewPCG(seed, 0)), 8, 13+int(seed%20))
		wantBundles, wantBodies := slices.Clone(bundles), slices.Clone(bodies)
		for _, pass := range []Pass{Warm, Solve, Relax} {
			if !pass.runKernel(bundles, bodies, &testTuning) {
				t.Skip("no kernels for this processor")
			}
			pass.runGo(wantBundles, wantBodies, &testTuning)
			if !slices.Equal(bodies, wantBodies) || !slices.Equal(bundles, wantBundles) {
				t.Fatalf("seed %d: pass %d differs from the Go code", seed, pass)
			}
		}
	}
}

func TestBodiesMoveAsInTheGoCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	_, bodies := randomProblem(random, 0, 32)
	courses := make([]Course, len(bodies))
	for i := range courses {
		courses[i].Gain = bodies[i].moved
	}
	wantBodies, wantCourses := slices.Clone(bodies), slices.Clone(courses)
	for range 3 {
		Accelerate(bodies, courses)
		Advance(bodies, courses)
		accelerateGo(wantBodies, wantCourses)
		advanceGo(wantBodies, wantCourses)
	}
	if !slices.Equal(bodies, wantBodies) || !slices.Equal(courses, wantCourses) {
		t.Error("they differ")
	}
}

// BenchmarkSubstep times the three passes over contacts of one to four points.
func BenchmarkSubstep(b *testing.B) {
	bundles, bodies := randomProblem(rand.New(rand.NewPCG(1, 0)), 100, 20)
	for b.Loop() {
		for _, pass := range []Pass{Warm, Solve, Relax} {
			pass.Run(bundles, bodies, &testTuning)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(bundles)*Lanes), "ns/contact")
}
