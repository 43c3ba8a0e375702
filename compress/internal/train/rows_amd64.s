#include "textflag.h"

// BEGIN loads the row at AX into X0 to X3.
#define BEGIN \
	MOVUPS (AX), X0;   \
	MOVUPS 16(AX), X1; \
	MOVUPS 32(AX), X2; \
	MOVUPS 48(AX), X3

// NEXT takes a share from SI: its row's address into DX, and its factor into X4.
#define NEXT \
	MOVLQSX (SI), DX;   \
	SHLQ    $6, DX;     \
	ADDQ    BX, DX;     \
	MOVSS   4(SI), X4;  \
	SHUFPS  $0, X4, X4; \
	ADDQ    $8, SI

#define GATHER(offset, sum) \
	MOVUPS offset(DX), X5; \
	MULPS  X4, X5;         \
	ADDPS  X5, sum

#define SCATTER(offset, v) \
	MOVAPS v, X5;          \
	MULPS  X4, X5;         \
	MOVUPS offset(DX), X6; \
	ADDPS  X5, X6;         \
	MOVUPS X6, offset(DX)

// func gather(sum *row, table []row, shares []share)
TEXT ·gather(SB), NOSPLIT, $0-56
	MOVQ sum+0(FP), AX
	MOVQ table_base+8(FP), BX
	MOVQ shares_base+32(FP), SI
	MOVQ shares_len+40(FP), CX
	BEGIN

loop:
	DECQ CX
	JS   done
	NEXT
	GATHER(0, X0)
	GATHER(16, X1)
	GATHER(32, X2)
	GATHER(48, X3)
	JMP  loop

done:
	MOVUPS X0, (AX)
	MOVUPS X1, 16(AX)
	MOVUPS X2, 32(AX)
	MOVUPS X3, 48(AX)
	RET

// func scatter(v *row, table []row, shares []share)
TEXT ·scatter(SB), NOSPLIT, $0-56
	MOVQ v+0(FP), AX
	MOVQ table_base+8(FP), BX
	MOVQ shares_base+32(FP), SI
	MOVQ shares_len+40(FP), CX
	BEGIN

loop:
	DECQ CX
	JS   done
	NEXT
	SCATTER(0, X0)
	SCATTER(16, X1)
	SCATTER(32, X2)
	SCATTER(48, X3)
	JMP  loop

done:
	RET
