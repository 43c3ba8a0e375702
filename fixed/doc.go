// Package fixed is Q32.32 arithmetic that gives the same bits on every machine:
// numbers, vectors, quaternions, matrices and seeded random numbers.
//
// A [Num] runs from −2,147,483,648 to just under 2,147,483,648 in steps of 2⁻³²,
// about 2.3e-10, which is one ULP. No computation uses a float or allocates;
// floats appear only in the conversions that are named for them.
//
// # Rounding and overflow
//
// Mul and Div work through 128 bits and truncate toward zero, so negating an
// operand negates the result exactly. Add, Sub and Mul wrap on overflow, as Go's
// integers do. Div, Tan, Exp and Pow saturate at [MaxNum] or [MinNum], as does
// division by zero; 0 ÷ 0 is 0. Nothing panics. The Checked forms give the same
// results and report whether they fitted.
//
// # Accuracy
//
// Sqrt and the vectors' Len are exact, rounded down. Sin, Cos, Asin, Acos, Atan,
// Atan2, Log and Normalize are within 1 ULP for every argument. Tan, Exp and Pow
// are within 1 ULP until their results grow large, and each states its bound.
package fixed
