//go:build !unix

package main

func surviveBrokenPipe() {}
