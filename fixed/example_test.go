package fixed_test

import (
	"fmt"

	"github.com/baton/baton/fixed"
)

func Example() {
	speed, _ := fixed.Parse("12.5")
	step := fixed.Ratio(1, 50)
	fmt.Println(speed.Mul(step), fixed.Two.Sqrt(), fixed.Vec2{X: 3 * fixed.One, Y: 4 * fixed.One}.Len())

	_, ok := fixed.MaxNum.MulChecked(fixed.Two)
	fmt.Println(ok)
	// Output:
	// 0.2499999972 1.4142135622 5
	// false
}

func ExampleRand() {
	dice := fixed.NewRand(7)
	saved := dice
	fmt.Println(dice.IntN(6) == saved.IntN(6))
	// Output: true
}
