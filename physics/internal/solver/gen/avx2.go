package main

import (
	"fmt"
	"strings"
)

// generateAVX2 writes the passes for four contacts at a time.
//
// Each register holds four 64-bit lanes. A 32-bit number lives in the low half
// of its lane, and the high half may hold anything: VPMULDQ ignores it.
func generateAVX2() string {
	var k kernel
	k.WriteString(preamble)
	k.function("warmAVX2", k.warm)
	k.function("solveAVX2", k.solve)
	k.function("relaxAVX2", k.relax)
	return k.String()
}

// General registers.
const (
	bundle, bundlesLeft = "SI", "CX"
	bodies              = "DI"
	pushRow, rowsLeft   = "BX", "DX"
	frame               = "R12" // aligned storage for what does not fit in registers
)

// Vector registers. Y9 to Y15 are for passing use.
const linear, total, pressure = "Y6", "Y7", "Y8"

var spins = [2][3]string{{"Y0", "Y1", "Y2"}, {"Y3", "Y4", "Y5"}}

// Places in the frame, each one register wide.
const (
	slotVelocity  = 0  // 3 for each body
	slotMovedSpin = 6  // 3 for each body
	slotRelative  = 12 // 3
	slotImpulse   = 15 // 3
	slotParted    = iota + 14
	slotHalfMeasure
	slotHalfGap
	slotHalfRatio
	slotZero
	slotMaxImpulse
	slotMaxPressure
	slotMaxOpening
	slotMaxPush
	slotRecovery
	slotLeak
	slots
)

func slot(i int) string { return fmt.Sprintf("%d(%s)", 32*i, frame) }

// place is the address of a row or a bundle.
type place struct{ offset, base string }

// field returns the address of one register's worth of a field.
func (p place) field(name string, index int) string {
	return fmt.Sprintf("(%s%s+%d)(%s)", p.offset, name, 32*index, p.base)
}

var (
	header   = place{"Bundle_", bundle}
	pushing  = place{"row_", pushRow}
	twisting = place{"Bundle_twist+row_", bundle}
	sliding  = [2]place{{"Bundle_slides+row_", bundle}, {"Bundle_slides+row__size+row_", bundle}}
)

// prefetch asks for some cache lines of the same place in the next bundle.
// A large world's bundles are not in the cache, and the processor does not foresee their gaps.
func (k *kernel) prefetch(p place, field string, lines int) {
	for line := range lines {
		k.op("PREFETCHT0", p.field(field+"+Bundle__size", 2*line))
	}
}

type kernel struct{ strings.Builder }

func (k *kernel) op(name string, operands ...string) {
	fmt.Fprintln(k, strings.TrimRight("\t"+name+" "+strings.Join(operands, ", "), " "))
}

func (k *kernel) label(name string) { fmt.Fprintf(k, "\n%s:\n", name) }

// function wraps one bundle's work in the loop over all.
func (k *kernel) function(name string, work func()) {
	fmt.Fprintf(k, "\n// func %s(bundles *Bundle, count int, bodies *Body, tuning *Tuning)\n", name)
	fmt.Fprintf(k, "TEXT ·%s(SB), 0, $%d-32\n", name, 32*(slots+1))
	k.op("MOVQ", "bundles+0(FP)", bundle)
	k.op("MOVQ", "count+8(FP)", bundlesLeft)
	k.op("MOVQ", "bodies+16(FP)", bodies)
	k.op("MOVQ", "tuning+24(FP)", "DX")
	k.op("LEAQ", "31(SP)", frame)
	k.op("ANDQ", "$-32", frame)
	for i, value := range []string{
		"$const_halfMeasure", "$(const_halfMeasure<<const_gapShift)", "$const_halfRatio", "$0", "$const_maxImpulse",
		"$const_maxPressure", "$const_maxOpening", "$-const_maxPush", "Tuning_recovery(DX)", "Tuning_leak(DX)",
	} {
		k.op("MOVQ", value, "AX")
		k.op("VMOVQ", "AX", "X9")
		k.op("VPBROADCASTQ", "X9", "Y9")
		k.op("VMOVDQA", "Y9", slot(slotHalfMeasure+i))
	}
	k.label("bundle")
	k.prefetch(header, "read", 6)
	work()
	k.scatter()
	k.op("ADDQ", "$Bundle__size", bundle)
	k.op("DECQ", bundlesLeft)
	k.op("JNZ", "bundle")
	k.op("VZEROUPPER")
	k.op("RET")
}

// address puts the byte offsets of one side's four bodies in R8 to R11, and returns their addresses at an offset.
func (k *kernel) address(field string, side int) func(lane int, offset string) string {
	for lane := range 4 {
		register := fmt.Sprint("R", 8+lane)
		k.op("MOVL", fmt.Sprintf("(Bundle_%s+%d)(%s)", field, 16*side+4*lane, bundle), register)
		k.op("SHLQ", "$6", register)
	}
	return func(lane int, offset string) string { return fmt.Sprintf("(%s)(%s)(R%d*1)", offset, bodies, 8+lane) }
}

// transpose loads a Twist of four bodies into Y9, Y10 and Y11, one axis in each.
func (k *kernel) transpose(at func(int, string) string, twist string) {
	load := func(offset string) {
		for lane, register := range []string{"12", "13"} {
			k.op("VMOVDQU", at(lane, offset), "X"+register)
			k.op("VINSERTI128", "$1", at(lane+2, offset), "Y"+register, "Y"+register)
		}
	}
	load(twist)
	k.op("VPUNPCKLQDQ", "Y13", "Y12", "Y9")
	k.op("VPUNPCKHQDQ", "Y13", "Y12", "Y10")
	load(twist + "+16")
	k.op("VPUNPCKLQDQ", "Y13", "Y12", "Y11")
}

var transposed = [3]string{"Y9", "Y10", "Y11"}

// gather loads the bodies' velocities, and for Relax also how they moved.
func (k *kernel) gather(relative, moved bool) {
	for side := range 2 {
		at := k.address("read", side)
		k.transpose(at, "Body_Velocity")
		for axis, register := range transposed {
			spin := spins[side][axis]
			k.op("VMOVDQA", register, slot(slotVelocity+3*side+axis))
			k.op("VPSRLQ", "$32", register, spin)
			k.op("VPSLLQ", "$20", spin, spin)
			k.op("VPADDQ", slot(slotHalfMeasure), spin, spin)
			if relative && side == 1 {
				k.op("VPSUBD", slot(slotVelocity+axis), register, register)
				k.op("VMOVDQA", register, slot(slotRelative+axis))
			}
		}
		if moved {
			k.transpose(at, "Body_moved")
			for axis, register := range transposed {
				k.op("VMOVDQA", register, slot(slotMovedSpin+3*side+axis))
			}
		}
	}
	if moved {
		for axis, register := range transposed {
			k.op("VPSUBD", slot(slotMovedSpin+axis), register, register)
			k.op("VPMULDQ", header.field("normal", axis), register, register)
		}
		k.sum("Y9", "Y10", "Y11", slot(slotHalfGap))
		k.op("VMOVDQA", "Y9", slot(slotParted))
	}
	k.op("VPXOR", total, total, total)
}

func (k *kernel) scatter() {
	for axis := range 3 {
		k.op("VMOVDQA", slot(slotImpulse+axis), "Y9")
		k.op("VPSRLQ", "$20", "Y9", "Y9")
		for side := range 2 {
			spin := spins[side][axis]
			k.multiply(header.field("share", 0), side, "Y9", "Y10")
			k.op("VPADDQ", slot(slotHalfMeasure), "Y10", "Y10")
			k.op("VPSRLQ", "$20", "Y10", "Y10")
			k.op("VPADDD", slot(slotVelocity+3*side+axis), "Y10", "Y10")
			k.op("VPSLLQ", "$12", spin, spin)
			k.op("VPBLENDD", "$0x55", "Y10", spin, spin)
		}
	}
	for side, parts := range spins {
		at := k.address("write", side)
		for lane, unpack := range []string{"VPUNPCKLQDQ", "VPUNPCKHQDQ"} {
			k.op(unpack, parts[1], parts[0], "Y9")
			k.op(unpack, slot(slotZero), parts[2], "Y10")
			for i, offset := range []string{"Body_Velocity", "Body_Velocity+16"} {
				k.op("VMOVDQU", fmt.Sprint("X", 9+i), at(lane, offset))
				k.op("VEXTRACTI128", "$1", fmt.Sprint("Y", 9+i), at(lane+2, offset))
			}
		}
	}
}

// multiply sets into, which must not be factor, to one side of a twin in memory times factor.
func (k *kernel) multiply(twin string, side int, factor, into string) {
	if side == 1 {
		k.op("VMOVSHDUP", twin, into)
		twin = into
	}
	k.op("VPMULDQ", twin, factor, into)
}

// sum adds the terms to into.
func (k *kernel) sum(into string, terms ...string) {
	for _, term := range terms {
		k.op("VPADDQ", term, into, into)
	}
}

// parting sets linear to the relative speed along the normal or a tangent.
func (k *kernel) parting(field string, side int) {
	for axis, register := range [3]string{linear, "Y9", "Y10"} {
		k.op("VMOVDQA", slot(slotRelative+axis), "Y11")
		k.multiply(header.field(field, axis), side, "Y11", register)
	}
	k.sum(linear, slot(slotHalfMeasure), "Y9", "Y10")
}

// speed sets Y9 to the speed along a row. It spares Y13 to Y15.
func (k *kernel) speed(r place, start string) {
	k.prefetch(r, "lever", 2)
	for axis := range 3 {
		into := "Y10"
		if axis == 0 {
			into = "Y9"
		}
		k.op("VPSRLQ", "$20", spins[0][axis], "Y11")
		k.multiply(r.field("lever", axis), 0, "Y11", into)
		k.op("VPSRLQ", "$20", spins[1][axis], "Y11")
		k.multiply(r.field("lever", axis), 1, "Y11", "Y12")
		k.sum(into, "Y12")
		if axis == 0 {
			k.sum("Y9", start)
		} else {
			k.sum("Y9", "Y10")
		}
	}
	k.op("VPSRLQ", "$20", "Y9", "Y9")
}

// toStop turns the speed in Y9 into the impulse that cancels it.
func (k *kernel) toStop(mass string) {
	k.op("VPMULDQ", mass, "Y9", "Y9")
	k.op("VPADDQ", slot(slotHalfRatio), "Y9", "Y9")
	k.op("VPSRLQ", "$30", "Y9", "Y9")
}

// turn applies the angular part of the impulse in Y9.
func (k *kernel) turn(r place) {
	k.prefetch(r, "turn", 2)
	for axis := range 3 {
		for side := range 2 {
			k.multiply(r.field("turn", axis), side, "Y9", "Y10")
			k.sum(spins[side][axis], "Y10")
		}
	}
}

// push applies the linear part of an impulse, on top of what is in start.
func (k *kernel) push(field string, side int, impulse string, start func(axis int) string) {
	for axis := range 3 {
		k.multiply(header.field(field, axis), side, impulse, "Y10")
		k.sum("Y10", start(axis))
		k.op("VMOVDQA", "Y10", slot(slotImpulse+axis))
	}
}

func (k *kernel) pushTangent(side int) {
	k.push("tangents", side, "Y9", func(axis int) string { return slot(slotImpulse + axis) })
}

// accumulate bounds the change in Y9, adds it to the state in Y15, stores that and turns the bodies.
func (k *kernel) accumulate(r place, low, high string) {
	k.op("VMOVDQA", low, "Y10")
	k.op("VMOVDQA", high, "Y11")
	k.op("VPSUBD", "Y15", "Y10", "Y10")
	k.op("VPSUBD", "Y15", "Y11", "Y11")
	k.op("VPMAXSD", "Y10", "Y9", "Y9")
	k.op("VPMINSD", "Y11", "Y9", "Y9")
	k.op("VPADDD", "Y9", "Y15", "Y10")
	k.op("VPBLENDD", "$0x55", "Y10", "Y15", "Y15")
	k.op("VMOVDQU", "Y15", r.field("state", 0))
	k.turn(r)
}

// eachPoint loops over the normal rows, with the state of each in Y15. The work leaves its impulse in Y9.
func (k *kernel) eachPoint(work func()) {
	k.op("MOVL", header.field("points", 0), rowsLeft)
	k.op("LEAQ", header.field("pushes", 0), pushRow)
	k.label("point")
	k.op("VMOVDQU", pushing.field("state", 0), "Y15")
	work()
	k.op("VPADDD", "Y9", total, total)
	k.op("ADDQ", "$row__size", pushRow)
	k.op("DECL", rowsLeft)
	k.op("JNZ", "point")
	k.push("normal", 0, total, func(int) string { return slot(slotHalfMeasure) })
}

// ifTwisting does the work for bundles with more than one point.
func (k *kernel) ifTwisting(work func()) {
	k.op("CMPL", header.field("points", 0), "$1")
	k.op("JEQ", "slide")
	work()
	k.label("slide")
}

// pushApart ends a normal row whose change is in Y9.
func (k *kernel) pushApart() {
	k.accumulate(pushing, slot(slotZero), slot(slotMaxImpulse))
	k.op("VPSLLQ", "$20", "Y9", "Y10")
	k.sum(linear, "Y10")
}

func (k *kernel) warm() {
	k.gather(false, false)
	again := func(r place) {
		k.op("VMOVDQU", r.field("state", 0), "Y9")
		k.turn(r)
	}
	k.eachPoint(func() { again(pushing) })
	k.ifTwisting(func() { again(twisting) })
	for side, r := range sliding {
		again(r)
		k.pushTangent(side)
	}
}

func (k *kernel) solve() {
	const bias, mass, leak, open = "Y13", "Y14", "Y8", "Y12"
	k.gather(true, false)
	k.parting("normal", 0)
	k.eachPoint(func() {
		k.op("VMOVSHDUP", pushing.field("state", 0), "Y9")
		k.op("VPCMPGTD", slot(slotZero), "Y9", open)
		k.op("VPMINSD", slot(slotMaxOpening), "Y9", "Y10")
		k.op("VPSLLD", "$const_gapShift", "Y10", "Y10")
		k.op("VPMULDQ", slot(slotRecovery), "Y9", bias)
		k.op("VPSRLQ", "$(30-const_gapShift)", bias, bias)
		k.op("VPMAXSD", slot(slotMaxPush), bias, bias)
		k.op("VPBLENDVB", open, "Y10", bias, bias)
		k.op("VMOVSHDUP", pushing.field("mass", 0), mass)
		k.op("VPBLENDVB", open, pushing.field("mass", 0), mass, mass)
		k.op("VPMULDQ", slot(slotLeak), "Y15", leak)
		k.op("VPSRLQ", "$30", leak, leak)
		k.op("VPANDN", leak, open, leak)
		k.speed(pushing, linear)
		k.op("VPADDD", bias, "Y9", "Y9")
		k.toStop(mass)
		k.op("VPSUBD", leak, "Y9", "Y9")
		k.pushApart()
	})
}

// reopen brings the gap in Y15 up to date, and leaves it in Y13 too.
func (k *kernel) reopen() {
	k.op("VMOVDQA", slot(slotParted), "Y13")
	for axis := range 3 {
		for side := range 2 {
			k.op("VMOVSHDUP", slot(slotMovedSpin+3*side+axis), "Y9")
			k.multiply(pushing.field("lever", axis), side, "Y9", "Y10")
			k.sum("Y13", "Y10")
		}
	}
	k.op("VPSLLQ", "$(12-const_gapShift)", "Y13", "Y13")
	k.op("VPADDD", "Y15", "Y13", "Y13")
	k.op("VPBLENDD", "$0xaa", "Y13", "Y15", "Y15")
	k.op("VPSRLQ", "$32", "Y13", "Y13")
}

func (k *kernel) relax() {
	const bias, low, limit = "Y13", "Y13", "Y14"
	k.gather(true, true)
	k.parting("normal", 0)
	k.op("VPXOR", pressure, pressure, pressure)
	k.eachPoint(func() {
		k.reopen()
		k.op("VPMAXSD", slot(slotZero), bias, bias)
		k.op("VPMINSD", slot(slotMaxOpening), bias, bias)
		k.op("VPSLLD", "$const_gapShift", bias, bias)
		k.speed(pushing, linear)
		k.op("VPADDD", bias, "Y9", "Y9")
		k.toStop(pushing.field("mass", 0))
		k.pushApart()
		k.op("VPSRAD", "$2", "Y15", "Y10")
		k.op("VPADDD", "Y10", pressure, pressure)
	})

	friction := header.field("friction", 0)
	k.op("VPSRAD", "$4", pressure, "Y9")
	k.op("VPSLLQ", "$32", "Y9", "Y9")
	k.op("VPADDD", friction, "Y9", "Y9")
	k.op("VMOVDQU", "Y9", friction)
	k.op("VPMINSD", slot(slotMaxPressure), pressure, limit)
	k.op("VPMULDQ", "Y9", limit, limit)
	k.op("VPSRLQ", "$18", limit, limit)
	k.op("VPMINSD", slot(slotMaxImpulse), limit, limit)
	k.op("VPXOR", low, low, low)
	k.op("VPSUBD", limit, low, low)

	resist := func(r place, start string) {
		k.op("VMOVDQU", r.field("state", 0), "Y15")
		k.speed(r, start)
		k.toStop(r.field("mass", 0))
		k.accumulate(r, low, limit)
	}
	k.ifTwisting(func() { resist(twisting, slot(slotHalfMeasure)) })
	for side, r := range sliding {
		k.parting("tangents", side)
		resist(r, linear)
		k.pushTangent(side)
	}
}
