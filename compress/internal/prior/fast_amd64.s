//go:build !purego

#include "textflag.h"

// ROW adds row DX of the table at BX to Y0, and moves BX to the next table.
#define ROW \
	ANDL   $31, DX;            \
	SHLL   $5, DX;             \
	VPADDW (BX)(DX*1), Y0, Y0; \
	ADDQ   $1024, BX

// SPLAT fills a register's eight lanes with a number.
#define SPLAT(number, x, y) \
	MOVL         number, DX; \
	VMOVD        DX, x;      \
	VPBROADCASTD x, y

// func sumRows(sums *Sums, tables []table, levels *uint8)
TEXT ·sumRows(SB), NOSPLIT, $0-40
	MOVQ  sums+0(FP), DI
	MOVQ  tables_base+8(FP), BX
	MOVQ  tables_len+16(FP), CX
	MOVQ  levels+32(FP), SI
	VPXOR Y0, Y0, Y0

loop:
	MOVBLZX (SI), DX
	ROW
	INCQ    SI
	DECQ    CX
	JNZ     loop
	VMOVDQU Y0, (DI)
	VZEROUPPER
	RET

// SIGNED is Signed for eight terms. Up to 2048 a conversion is exact, so its
// exponent tells the bit length.
#define SIGNED(offset) \
	VMOVDQU   offset(SI), Y0; \
	VPABSD    Y0, Y1;         \
	VPSRLD    $5, Y1, Y1;     \
	VPMINUD   Y4, Y1, Y1;     \
	VCVTDQ2PS Y1, Y1;         \
	VPSRLD    $23, Y1, Y1;    \
	VPSUBUSW  Y5, Y1, Y1;     \
	VPSIGND   Y0, Y1, Y1;     \
	VPSIGND   Y7, Y1, Y1;     \
	VPADDD    Y6, Y1, Y1;     \
	VMOVDQU   Y1, offset(DI)

// func signedLevels(levels, terms *[lanes]int32, flip int32)
TEXT ·signedLevels(SB), NOSPLIT, $0-20
	MOVQ levels+0(FP), DI
	MOVQ terms+8(FP), SI
	MOVL flip+16(FP), AX
	SPLAT($2048, X4, Y4)
	SPLAT($126, X5, Y5)
	SPLAT($12, X6, Y6)
	SPLAT(AX, X7, Y7)
	SIGNED(0)
	SIGNED(32)
	SIGNED(64)
	VZEROUPPER
	RET

#define MULTIPLY(offset, sum) \
	VPMADDWD offset(AX), Y0, Y5; \
	VPADDD   Y5, sum, sum

// func forward(outputs *[lanes + 8]int32, sums *Sums, tables []table, levels *[lanes]int32, weights *head)
TEXT ·forward(SB), NOSPLIT, $0-56
	MOVQ    outputs+0(FP), DI
	MOVQ    sums+8(FP), AX
	MOVQ    tables_base+16(FP), BX
	MOVQ    tables_len+24(FP), CX
	MOVQ    levels+40(FP), SI
	VMOVDQU (AX), Y0

rows:
	MOVL (SI), DX
	ROW
	ADDQ $4, SI
	DECQ CX
	JNZ  rows

	// The hidden units borrow the outputs' room.
	VPXOR   Y1, Y1, Y1
	VPMAXSW Y1, Y0, Y0
	VMOVDQU Y0, (DI)
	MOVQ    weights+48(FP), AX
	VMOVDQU (AX), Y1
	VMOVDQU 32(AX), Y2
	VMOVDQU 64(AX), Y3
	VMOVDQU 96(AX), Y4

pairs:
	ADDQ         $128, AX
	VPBROADCASTD (DI)(CX*4), Y0
	MULTIPLY(0, Y1)
	MULTIPLY(32, Y2)
	MULTIPLY(64, Y3)
	MULTIPLY(96, Y4)
	INCQ         CX
	CMPQ         CX, $8
	JNE          pairs

	VMOVDQU Y1, (DI)
	VMOVDQU Y2, 32(DI)
	VMOVDQU Y3, 64(DI)
	VMOVDQU Y4, 96(DI)
	VZEROUPPER
	RET

// WEIGH adds eight softened weights times bounded terms to four 64-bit sums.
#define WEIGH(weights, terms, sum) \
	VMOVDQU weights(DI), Y0;   \
	VPMINSD Y8, Y0, Y1;        \
	VPMAXSD Y9, Y1, Y1;        \
	VPSUBD  Y1, Y0, Y0;        \
	VPABSD  Y1, Y2;            \
	VPMULLD Y2, Y1, Y1;        \
	VPSRAD  $16, Y1, Y1;       \
	VPADDD  Y1, Y0, Y0;        \
	VPMINSD terms(SI), Y6, Y1; \
	VPMAXSD Y7, Y1, Y1;        \
	VPMULDQ Y0, Y1, Y2;        \
	VPADDQ  Y2, sum, sum;      \
	VPSRLQ  $32, Y0, Y0;       \
	VPSRLQ  $32, Y1, Y1;       \
	VPMULDQ Y0, Y1, Y2;        \
	VPADDQ  Y2, sum, sum

// TOTAL adds four 64-bit sums into AX.
#define TOTAL(x, y) \
	VEXTRACTI128 $1, y, X0;  \
	VPADDQ       x, X0, X0;  \
	VPSRLDQ      $8, X0, X1; \
	VPADDQ       X1, X0, X0; \
	VMOVQ        X0, AX

// func weigh(outputs *[lanes + 8]int32, terms *[lanes]int32, limit int32) (narrow, wide int64)
TEXT ·weigh(SB), NOSPLIT, $0-40
	MOVQ   outputs+0(FP), DI
	MOVQ   terms+8(FP), SI
	MOVL   limit+16(FP), AX
	VPXOR  Y4, Y4, Y4
	VPXOR  Y5, Y5, Y5
	SPLAT(AX, X6, Y6)
	VPSUBD Y6, Y4, Y7
	SPLAT($32768, X8, Y8)
	VPSUBD Y8, Y4, Y9
	WEIGH(0, 0, Y4)
	WEIGH(32, 32, Y4)
	WEIGH(64, 64, Y4)
	WEIGH(96, 0, Y5)
	TOTAL(X4, Y4)
	MOVQ   AX, narrow+24(FP)
	TOTAL(X5, Y5)
	MOVQ   AX, wide+32(FP)
	VZEROUPPER
	RET
