package main

import (
	"fmt"
	"strings"
)

// value is WebAssembly code that leaves one number on the stack. A 32-bit number
// is kept sign-extended in 64 bits, and wrap stands where Go's would wrap.
type value string

// local is one of the sixteen variables that Go's assembler allows a function.
type local string

func (l local) get() value { return value("Get " + l) }

func constant(n any) value { return value(fmt.Sprintf("I64Const $(%v)", n)) }

func (v value) then(op string, operands ...value) value {
	for _, operand := range operands {
		v += "; " + operand
	}
	return v + "; " + value(op)
}

func (v value) plus(w value) value  { return v.then("I64Add", w) }
func (v value) minus(w value) value { return v.then("I64Sub", w) }
func (v value) times(w value) value { return v.then("I64Mul", w) }
func (v value) or(w value) value    { return v.then("I64Or", w) }
func (v value) shl(n any) value     { return v.then("I64Shl", constant(n)) }
func (v value) shr(n any) value     { return v.then("I64ShrS", constant(n)) }
func (v value) wrap() value         { return v.then("I64Extend32S") }
func (v value) nonzero() value      { return v.then("I64Ne", constant(0)) }

// lesser and greater work out both operands twice, so those should be locals or constants.
func lesser(a, b value) value  { return a.then("Select", b, a.then("I64LtS", b)) }
func greater(a, b value) value { return a.then("Select", b, a.then("I64GtS", b)) }

// cell is a 32-bit number in memory.
type cell struct {
	base   local
	offset string
}

func (c cell) address() value { return c.base.get().then("I32WrapI64") }
func (c cell) get() value     { return c.address().then(fmt.Sprintf("I64Load32S $(%s)", c.offset)) }

// program is WebAssembly, a statement to a line.
type program struct {
	strings.Builder
	depth int
}

func (p *program) line(code value) { fmt.Fprintf(p, "%s%s\n", strings.Repeat("\t", p.depth+1), code) }

func (p *program) set(l local, v value) { p.line(v.then("Set " + string(l))) }

func (p *program) store(c cell, v value) {
	p.line(c.address().then(fmt.Sprintf("I64Store32 $(%s)", c.offset), v))
}

func (p *program) nest(opening value, body func()) {
	p.line(opening)
	p.depth++
	body()
	p.depth--
}

// when runs the first body if a condition holds, and otherwise the second, if there is one.
func (p *program) when(condition value, body func(), otherwise ...func()) {
	p.nest(condition.then("If"), body)
	for _, body := range otherwise {
		p.nest("Else", body)
	}
	p.line("End")
}

// repeat runs a body, and again for as long as the condition that it returns holds.
func (p *program) repeat(body func() value) {
	p.nest("Loop", func() { p.line(body().then("BrIf $0")) })
	p.line("End")
}
