package main

//go:noescape
func gather(sum *row, table []row, shares []share)

//go:noescape
func scatter(v *row, table []row, shares []share)
