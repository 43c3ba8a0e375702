package main

import (
	"os"
	"strings"
	"testing"
)

func TestAssemblyIsUpToDate(t *testing.T) {
	for name, generate := range outputs {
		committed, err := os.ReadFile("../" + name)
		if err != nil {
			t.Fatal(err)
		}
		if strings.ReplaceAll(string(committed), "\r\n", "\n") != generate() {
			t.Errorf("%s is stale: run go generate ./physics/...", name)
		}
	}
}
