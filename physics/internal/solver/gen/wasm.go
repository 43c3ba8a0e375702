package main

import "fmt"

// generateWasm writes the passes for one contact at a time.
//
// Go's compiler sends every jump in WebAssembly through one table, and every call
// through memory. These kernels have real loops, no calls and no bounds checks.
func generateWasm() string {
	var k wasmKernel
	k.WriteString(preamble)
	k.function("warmWasm", k.warm)
	k.function("solveWasm", k.solve)
	k.function("relaxWasm", k.relax)
	return k.String()
}

const (
	lane      local = "R0" // the bundle's address, plus the lane's offset in a wide
	point     local = "R1" // the same for a row of pushes
	lastPoint local = "R2"
	along     local = "R3" // the linear part of the speed along a row
	pushed    local = "R4" // the sum of the changes of the normal impulses
	change    local = "R5"
	scratch   local = "R6"
	extra     local = "R7" // the pressure, and then the limit of friction
)

var (
	bodyAt = [2]local{"R8", "R9"}
	// spinOf holds the spins of the Go code, times 2¹², so that one shift narrows one.
	spinOf = [2][3]local{{"R10", "R11", "R12"}, {"R13", "R14", "R15"}}
)

const spinShift = 12

// The frame holds what is needed once for each contact, and the kernel's arguments the rest.
const (
	frameIndices = "0(SP)" // the bundle's address, plus the lane's offset in read[0]
	frameParted  = "8(SP)"
	frameChanged = "16(SP)" // not zero if any impulse has changed
	frameSize    = 40
)

// frameSlides holds the changes of the slides' impulses.
var frameSlides = [2]string{"24(SP)", "32(SP)"}

func saved(name string) value { return value("I64Load " + name) }

type wasmKernel struct {
	program
	sides []int // those that can move
}

func (k *wasmKernel) save(name string, v value) { k.line(value("Get SP").then("I64Store "+name, v)) }

// wasmRow is the address of a row, or of the bundle's own fields.
type wasmRow struct {
	base   local
	prefix string
}

// twin returns one side of the lane's twin in a field's wide of the given index.
func (r wasmRow) twin(field string, index, side int) cell {
	return cell{r.base, fmt.Sprintf("%s%s+%d", r.prefix, field, 32*index+4*side)}
}

func (r wasmRow) impulse() cell { return r.twin("state", 0, 0) }

var (
	own       = wasmRow{lane, "Bundle_"}
	pushRows  = wasmRow{point, "row_"}
	twistRow  = wasmRow{lane, "Bundle_twist+row_"}
	slideRows = [2]wasmRow{{lane, "Bundle_slides+row_"}, {lane, "Bundle_slides+row__size+row_"}}

	halfMeasure = constant("const_halfMeasure")
	zero        = constant(0)
)

// velocity returns a part of a body's Twist: linear if angular is 0.
func velocity(twist string, side, axis, angular int) cell {
	return cell{bodyAt[side], fmt.Sprintf("Body_%s+%d", twist, 8*axis+4*angular)}
}

func narrow(v value) value { return v.shl(spinShift).shr(32) }

// index returns the index of one of the lane's bodies.
func index(field string, side int) value {
	return saved(frameIndices).then(fmt.Sprintf("I32WrapI64; I64Load32U $(Bundle_%s+%d)", field, 16*side))
}

func bodyAddress(index value) value { return index.shl(6).plus(saved("bodies+16(FP)")) }

// points returns the bundle's number of points.
func points() value { return saved("bundles+0(FP)").then("I32WrapI64; I64Load32U $(Bundle_points)") }

// function wraps one contact's work in the loops over bundles and lanes.
func (k *wasmKernel) function(name string, work func()) {
	fmt.Fprintf(k, "\n// func %s(bundles *Bundle, count int, bodies *Body, tuning *Tuning)\n", name)
	fmt.Fprintf(k, "TEXT ·%s(SB), NOSPLIT, $%d-32\n", name, frameSize)
	k.repeat(func() value {
		k.set(lane, saved("bundles+0(FP)"))
		k.save(frameIndices, lane.get())
		k.repeat(func() value {
			k.when(index("read", 1).nonzero(), func() {
				k.set(bodyAt[1], bodyAddress(index("read", 1)))
				k.when(index("read", 0).nonzero(), func() {
					k.set(bodyAt[0], bodyAddress(index("read", 0)))
					k.sides = []int{0, 1}
					work()
				}, func() {
					k.sides = []int{1} // body 0 stands for all that is still
					work()
				})
			})
			k.save(frameIndices, saved(frameIndices).plus(constant(4)))
			k.set(lane, lane.get().plus(constant(8)))
			return lane.get().minus(saved("bundles+0(FP)")).then("I64Ne", constant("8*const_Lanes"))
		})
		k.save("bundles+0(FP)", saved("bundles+0(FP)").plus(constant("Bundle__size")))
		k.save("count+8(FP)", saved("count+8(FP)").minus(constant(1)))
		return saved("count+8(FP)").nonzero()
	})
	k.line("RET")
}

func (k *wasmKernel) eachSpin(visit func(side, axis int, spin local)) {
	for _, side := range k.sides {
		for axis, spin := range spinOf[side] {
			visit(side, axis, spin)
		}
	}
}

func (k *wasmKernel) gather() {
	k.eachSpin(func(side, axis int, spin local) {
		k.set(spin, velocity("Velocity", side, axis, 1).get().shl(32).plus(constant("1<<31")))
	})
	k.set(pushed, zero)
}

// scatter writes the bodies back, after the normal impulse in pushed and the given ones along the tangents.
func (k *wasmKernel) scatter(slides ...value) {
	impulses := [3]local{along, change, scratch}
	for axis, impulse := range impulses {
		sum := own.twin("normal", axis, 0).get().times(pushed.get().wrap()).plus(halfMeasure)
		for i, slide := range slides {
			sum = sum.plus(own.twin("tangents", axis, i).get().times(slide))
		}
		k.set(impulse, narrow(sum))
	}
	for _, side := range k.sides {
		k.set(point, bodyAddress(index("write", side)))
		k.set(extra, own.twin("share", 0, side).get())
		for axis, impulse := range impulses {
			linear, angular := velocity("Velocity", side, axis, 0), velocity("Velocity", side, axis, 1)
			k.store(cell{point, linear.offset}, linear.get().plus(extra.get().times(impulse.get()).plus(halfMeasure).shr(20)))
			k.store(cell{point, angular.offset}, spinOf[side][axis].get().shr(32))
		}
	}
}

// parting returns start plus how fast B leaves A along the normal or a tangent.
func (k *wasmKernel) parting(twist, field string, side int, start value) value {
	for axis := range 3 {
		relative := velocity(twist, 1, axis, 0).get()
		if len(k.sides) == 2 {
			relative = relative.minus(velocity(twist, 0, axis, 0).get()).wrap()
		}
		start = start.plus(own.twin(field, axis, side).get().times(relative))
	}
	return start
}

// toStop returns the impulse that cancels the speed along a row, plus a bias.
func (k *wasmKernel) toStop(r wasmRow, mass, linear value, bias ...value) value {
	k.eachSpin(func(side, axis int, spin local) {
		linear = linear.plus(r.twin("lever", axis, side).get().times(spin.get().shr(32)))
	})
	speed := linear.shr(20)
	for _, bias := range bias {
		speed = speed.plus(bias)
	}
	return speed.wrap().times(mass).plus(constant("const_halfRatio")).shr(30)
}

// turn applies the angular part of the impulse in change.
func (k *wasmKernel) turn(r wasmRow) {
	k.set(scratch, change.get().shl(spinShift))
	k.eachSpin(func(side, axis int, spin local) {
		k.set(spin, spin.get().plus(r.twin("turn", axis, side).get().times(scratch.get())))
	})
}

// accumulate adds to a row's impulse what its bounds allow of wanted, which it leaves in change, and turns the bodies.
func (k *wasmKernel) accumulate(r wasmRow, wanted, low, high value) {
	k.set(change, wanted.wrap())
	k.set(scratch, r.impulse().get())
	k.set(change, greater(change.get(), low.minus(scratch.get()).wrap()))
	k.set(change, lesser(change.get(), high.minus(scratch.get()).wrap()))
	k.store(r.impulse(), scratch.get().plus(change.get()))
	k.turn(r)
}

func (k *wasmKernel) eachPoint(work func()) {
	k.set(point, lane.get().plus(constant("Bundle_pushes")))
	k.set(lastPoint, point.get().plus(points().times(constant("row__size"))))
	k.repeat(func() value {
		work()
		k.set(point, point.get().plus(constant("row__size")))
		return point.get().then("I64Ne", lastPoint.get())
	})
}

func (k *wasmKernel) ifTwisting(work func()) { k.when(points().then("I64GtS", constant(1)), work) }

// pushApart ends a normal row.
func (k *wasmKernel) pushApart(wanted value) {
	k.accumulate(pushRows, wanted, zero, constant("const_maxImpulse"))
	k.set(along, along.get().plus(change.get().shl(20)))
	k.set(pushed, pushed.get().plus(change.get()))
	k.save(frameChanged, saved(frameChanged).or(change.get()))
}

// anyFriction is not zero if a row of friction may have an impulse.
func anyFriction() value {
	twist := twistRow.impulse().get().times(points().minus(constant(1)))
	return twist.or(slideRows[0].impulse().get()).or(slideRows[1].impulse().get())
}

func (k *wasmKernel) warm() {
	k.set(scratch, anyFriction())
	k.eachPoint(func() { k.set(scratch, scratch.get().or(pushRows.impulse().get())) })
	k.when(scratch.get().nonzero(), func() {
		again := func(r wasmRow) {
			k.set(change, r.impulse().get())
			k.turn(r)
		}
		k.gather()
		k.eachPoint(func() {
			again(pushRows)
			k.set(pushed, pushed.get().plus(change.get()))
		})
		k.ifTwisting(func() { again(twistRow) })
		again(slideRows[0])
		again(slideRows[1])
		k.scatter(slideRows[0].impulse().get(), slideRows[1].impulse().get())
	})
}

func (k *wasmKernel) solve() {
	tuning := func(field string) value {
		return saved("tuning+24(FP)").then(fmt.Sprintf("I32WrapI64; I64Load $(Tuning_%s)", field))
	}
	k.gather()
	k.save(frameChanged, zero)
	k.set(along, k.parting("Velocity", "normal", 0, halfMeasure))
	k.eachPoint(func() {
		const gap, push, closed = scratch, change, extra
		k.set(gap, pushRows.twin("state", 0, 1).get())
		k.set(closed, gap.get().minus(constant(1)).shr(63)) // all ones, or none
		k.set(push, gap.get().times(tuning("recovery")).shr("30-const_gapShift").wrap())
		k.set(push, greater(push.get(), constant("-const_maxPush")))
		isClosed := closed.get().then("I32WrapI64")
		bias := push.get().then("Select", lesser(gap.get(), constant("const_maxOpening")).shl("const_gapShift"), isClosed)
		mass := pushRows.twin("mass", 0, 1).get().then("Select", pushRows.twin("mass", 0, 0).get(), isClosed)
		leak := pushRows.impulse().get().times(tuning("leak")).shr(30).then("I64And", closed.get())
		k.pushApart(k.toStop(pushRows, mass, along.get(), bias).minus(leak))
	})
	k.when(saved(frameChanged).nonzero(), func() { k.scatter() })
}

func (k *wasmKernel) relax() {
	k.save(frameParted, k.parting("moved", "normal", 0, halfMeasure.shl("const_gapShift")))
	k.gather()
	k.save(frameChanged, anyFriction())
	k.set(along, k.parting("Velocity", "normal", 0, halfMeasure))
	const pressure, limit = extra, extra
	k.set(pressure, zero)
	k.eachPoint(func() {
		opened, gap := saved(frameParted), pushRows.twin("state", 0, 1)
		k.eachSpin(func(side, axis int, _ local) {
			opened = opened.plus(pushRows.twin("lever", axis, side).get().times(velocity("moved", side, axis, 1).get()))
		})
		k.set(scratch, gap.get().plus(opened.shr("20+const_gapShift")).wrap())
		k.store(gap, scratch.get())
		k.set(scratch, greater(scratch.get(), zero))
		bias := lesser(scratch.get(), constant("const_maxOpening")).shl("const_gapShift")
		k.pushApart(k.toStop(pushRows, pushRows.twin("mass", 0, 0).get(), along.get(), bias))
		k.set(pressure, pressure.get().plus(pushRows.impulse().get().shr(2)))
	})
	// A contact that bears nothing, and bore nothing, has no friction to find.
	k.when(saved(frameChanged).or(pressure.get()).nonzero(), func() {
		k.set(pressure, pressure.get().wrap())
		load := own.twin("friction", 0, 1)
		k.store(load, load.get().plus(pressure.get().shr(4)))
		k.set(limit, lesser(pressure.get(), constant("const_maxPressure")).times(own.twin("friction", 0, 0).get()).shr(18).wrap())
		k.set(limit, lesser(limit.get(), constant("const_maxImpulse")))
		resist := func(r wasmRow, linear value) {
			k.accumulate(r, k.toStop(r, r.twin("mass", 0, 0).get(), linear), zero.minus(limit.get()), limit.get())
		}
		k.ifTwisting(func() { resist(twistRow, halfMeasure) })
		for i, r := range slideRows {
			resist(r, k.parting("Velocity", "tangents", i, halfMeasure))
			k.save(frameSlides[i], change.get())
		}
		k.scatter(saved(frameSlides[0]), saved(frameSlides[1]))
	})
}
