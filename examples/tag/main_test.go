package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryoneEndsOnOneHash(t *testing.T) {
	for _, mode := range []string{"lockstep", "optimistic", "rollback"} {
		var out strings.Builder
		if err := play(&out, mode); err != nil {
			t.Fatalf("%s: %v", mode, err)
		}
		text := out.String()
		ends := regexp.MustCompile(`ends on \w+`).FindAllString(text, -1)
		if len(ends) != 4 || len(slices.Compact(ends)) != 1 || !strings.Contains(text, " tags ") || strings.Contains(text, "reports") {
			t.Errorf("%s:\n%s", mode, text)
		}
	}
}
