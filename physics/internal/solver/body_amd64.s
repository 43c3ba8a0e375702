//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// linearFirst orders a Twist's parts as a Course has them.
DATA linearFirst<>+0(SB)/8, $0x0000000200000000
DATA linearFirst<>+8(SB)/8, $0x0000000100000004
DATA linearFirst<>+16(SB)/8, $0x0000000500000003
DATA linearFirst<>+24(SB)/8, $0
GLOBL linearFirst<>(SB), RODATA|NOPTR, $32

// func accelerateAVX2(bodies *Body, courses *Course, count int)
TEXT ·accelerateAVX2(SB), NOSPLIT, $0-24
	MOVQ bodies+0(FP), SI
	MOVQ courses+8(FP), DI
	MOVQ count+16(FP), CX
	MOVL $const_maxPart, AX
	VMOVD AX, X1
	VPBROADCASTD X1, Y1
	VPXOR Y2, Y2, Y2
	VPSUBD Y1, Y2, Y2

body:
	VPMINSD Body_Velocity(SI), Y1, Y0
	VPMAXSD Y2, Y0, Y0
	VPADDD Course_Gain(DI), Y0, Y0
	VMOVDQU Y0, Body_Velocity(SI)
	ADDQ $Body__size, SI
	ADDQ $Course__size, DI
	DECQ CX
	JNZ body
	VZEROUPPER
	RET

// func advanceAVX2(bodies *Body, courses *Course, count int)
TEXT ·advanceAVX2(SB), NOSPLIT, $0-24
	MOVQ bodies+0(FP), SI
	MOVQ courses+8(FP), DI
	MOVQ count+16(FP), CX
	VMOVDQU linearFirst<>(SB), Y3

body:
	VMOVDQU Body_Velocity(SI), Y0
	VMOVDQU Y0, Body_moved(SI)
	VPERMD Y0, Y3, Y0
	VEXTRACTI128 $1, Y0, X1
	VPMOVSXDQ X0, Y0
	VPMOVSXDQ X1, X1
	VPADDQ Course_Linear(DI), Y0, Y0 // and the first part of Angular
	VPADDQ (Course_Angular+8)(DI), X1, X1
	VMOVDQU Y0, Course_Linear(DI)
	VMOVDQU X1, (Course_Angular+8)(DI)
	ADDQ $Body__size, SI
	ADDQ $Course__size, DI
	DECQ CX
	JNZ body
	VZEROUPPER
	RET

// func prefetch(bundle *Bundle, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ bundle+0(FP), SI
	MOVQ size+8(FP), CX

lines:
	PREFETCHT0 (SI)
	PREFETCHT0 64(SI)
	ADDQ $128, SI
	SUBQ $128, CX
	JGT lines
	RET
