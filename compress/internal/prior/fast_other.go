//go:build !amd64 || purego

package prior

import "github.com/baton/baton/compress/internal/entropy"

type fastNet struct{}

func newFastNet(Shape, Weights) *fastNet { return nil }

func (*fastNet) begin(*Sums, []uint8) {}

func (*fastNet) predict(*entropy.Mixture, *Sums, int, *Input) (narrow, wide int64) { return 0, 0 }
