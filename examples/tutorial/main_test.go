package main

import (
	"testing"

	"github.com/baton/baton/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestANewcomerSeesTheOtherScore(t *testing.T) {
	room := exampletest.Room(t)
	exampletest.Run(t, room, "ann").Expect(`ann has 1`)
	exampletest.Run(t, room, "bob").Expect(`ann has \d`)
}
