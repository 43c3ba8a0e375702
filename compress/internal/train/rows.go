package main

// row is the unit of the learner's arithmetic, which is nearly all in gather and
// scatter. On amd64 they are in assembly, with the same results.
type row [rowSize]float32

const rowSize = 16

// share names a row of a table, and a factor for it.
type share struct {
	row    int32
	factor float32
}

// gatherPlainly adds the shares of a table's rows to sum.
func gatherPlainly(sum *row, table []row, shares []share) {
	for _, s := range shares {
		for i, v := range &table[s.row] {
			sum[i] += float32(s.factor * v)
		}
	}
}

// scatterPlainly adds the shares of v to a table's rows.
func scatterPlainly(v *row, table []row, shares []share) {
	for _, s := range shares {
		for i := range v {
			table[s.row][i] += float32(s.factor * v[i])
		}
	}
}
