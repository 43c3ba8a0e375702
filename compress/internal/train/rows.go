package main

// row is the unit of the learner's arithmetic, which is nearly all in gather and
// scatter.
type row [rowSize]float32

const rowSize = 16

// share names a row of a table, and a factor for it.
type share struct {
	row    int32
	factor float32
}

// gather adds the shares of a table's rows to sum.
func gather(sum *row, table []row, shares []share) {
	for _, s := range shares {
		for i, v := range &table[s.row] {
			sum[i] += float32(s.factor * v)
		}
	}
}

// scatter adds the shares of v to a table's rows.
func scatter(v *row, table []row, shares []share) {
	for _, s := range shares {
		for i := range v {
			table[s.row][i] += float32(s.factor * v[i])
		}
	}
}
