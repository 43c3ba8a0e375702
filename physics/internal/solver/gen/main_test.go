package main

import (
	"os"
	"strings"
	"testing"
)

func TestAssemblyIsUpToDate(t *testing.T) {
	committed, err := os.ReadFile("../passes_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(committed), "\r\n", "\n") != generate() {
		t.Error("passes_amd64.s is stale: run go generate ./physics/...")
	}
}
