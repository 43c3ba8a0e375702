//go:build !amd64

package main

func gather(sum *row, table []row, shares []share) { gatherPlainly(sum, table, shares) }

func scatter(v *row, table []row, shares []share) { scatterPlainly(v, table, shares) }
