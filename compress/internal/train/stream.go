package main

import (
	"math"
	"math/rand/v2"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
	"github.com/baton/baton/geom"
)

// sample is one component that the codec had to code. Lengths are in steps.
type sample struct {
	features      [prior.MaxShared + prior.MaxTerms + prior.MaxExtra]uint8
	component     uint8
	terms         [prior.MaxTerms]float32
	exact, offset float32
}

// collect streams random films until it has about that many samples for a
// family of networks, and shuffles them.
func collect(samples *[prior.Kinds][]sample, kinds []prior.Kind, want int, films []*film, random *rand.Rand) error {
	for kind := range samples {
		samples[kind] = samples[kind][:0]
	}
	var warm bool
	prior.Observe = func(kind prior.Kind, component int, in *prior.Input, offset int64) {
		if len(samples[kind]) >= want || !warm {
			return
		}
		const step = 1 << entropy.Fraction
		shape := prior.Shapes[kind]
		s := sample{component: uint8(component), exact: float32(in.Exact) / step, offset: float32(offset) / step}
		copy(s.features[:], in.Shared[:])
		for i, level := range in.Own[:shape.Own()] {
			s.features[shape.Shared+i] = uint8(level)
		}
		for i, term := range in.Terms[:shape.Terms] {
			s.terms[i] = float32(term) / step
		}
		samples[kind] = append(samples[kind], s)
	}
	defer func() { prior.Observe = nil }()

	for len(samples[kinds[0]]) < want {
		film := films[random.IntN(len(films))]
		if err := randomLink(film, kinds[0] < prior.Spin, random).stream(film, random, &warm); err != nil {
			return err
		}
	}
	for _, s := range samples {
		random.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	}
	return nil
}

// link is a way to stream a film.
type link struct {
	format   compress.Format
	interval int // ticks between snapshots
	turns    int // each object is in one snapshot of that many
	delay    int // ticks until an ack
	// skew is added to each rotation. Games that quantise rotations themselves
	// seldom have a code for zero, so that a body lying flat flickers.
	skew geom.Quat
}

func randomLink(film *film, posesOnly bool, random *rand.Rand) link {
	l := link{format: compress.DefaultFormat(), interval: 1, turns: 1, delay: 3 + random.IntN(8)}
	f := &l.format
	f.Gravity, f.TickRate, f.PosesOnly = film.gravity, film.tickRate, posesOnly
	if posesOnly || random.IntN(3) == 0 {
		f.PositionStep, f.RotationBits = math.Exp2(-between(random, 8, 10.5)), pick(random, 8, 9, 9, 9, 10, 10, 11, 12)
	}
	if !posesOnly {
		f.VelocityStep = math.Exp2(-pick(random, 8, 9, 9, between(random, 5, 10)))
		f.SpinStep = f.VelocityStep * pick(random, 1, 1, 1, 0.5, 2)
		l.interval, l.turns, l.delay = pick(random, 1, 2, 3, 3, 3, 6), pick(random, 1, 1, 1, 2, 4, 6), 1+random.IntN(12)
		return l
	}
	l.interval = pick(random, 1, 1, 1, 1, 1, 2, 3)
	if random.IntN(2) == 0 {
		half := math.Ldexp(math.Sqrt2/2, -f.RotationBits)
		l.skew = geom.Quat{half, half, half, half}
	}
	return l
}

// stream sends a short clip, since many clips teach more than a few long ones.
// It sets warm once the link has baselines.
func (l link) stream(film *film, random *rand.Rand, warm *bool) error {
	encoder, err := compress.NewEncoder(l.format)
	if err != nil {
		return err
	}
	lag := (l.delay + l.interval - 1) / l.interval
	warmUp := 2*lag + 6
	length := min(warmUp+24*l.turns, len(film.frames)/l.interval)
	start := random.IntN(len(film.frames) - (length-1)*l.interval)
	states := make([]compress.State, len(film.frames[0]))
	var entries []compress.Entry
	var packet []byte
	for seq := range length {
		*warm = seq >= warmUp
		if seq >= lag {
			encoder.Acked(uint64(seq - lag))
		}
		tick := start + seq*l.interval
		if seq < lag {
			tick = seq // the opening shows where the floor is, as on a link that has long been up
		}
		entries = entries[:0]
		for slot, body := range film.frames[tick] {
			if seq >= lag && (slot*l.turns/len(states)+seq)%l.turns != 0 {
				continue
			}
			states[slot] = l.quantise(&body)
			if !encoder.Delivered(uint16(slot), &states[slot]) {
				entries = append(entries, compress.Entry{Slot: uint16(slot), State: &states[slot]})
			}
		}
		if packet, _, err = encoder.Encode(packet[:0], uint64(seq), uint64(tick), math.MaxUint16, entries); err != nil {
			return err
		}
	}
	return nil
}

func (l link) quantise(b *body) compress.State {
	var m geom.Motion
	largest := 0.0
	for i, component := range b.Rot {
		if m.Rot[i] = float64(component); math.Abs(m.Rot[i]) > math.Abs(largest) {
			largest = m.Rot[i]
		}
	}
	for i := range m.Rot {
		m.Rot[i] += math.Copysign(l.skew[i], largest)
	}
	for axis := range 3 {
		m.Pos[axis], m.Vel[axis], m.Spin[axis] = float64(b.Pos[axis]), float64(b.Vel[axis]), float64(b.Spin[axis])
	}
	motion, _ := l.format.Quantise(m) // a clamped value is as good a sample
	return compress.State{Motion: motion, Awake: b.Awake}
}

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
