package main_test

import (
	"debug/dwarf"
	"debug/elf"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// abiFile has a line for each function, field and constant that a release has offered, on a 64-bit machine.
const abiFile = "testdata/abi.txt"

var update = flag.Bool("update", false, "add what is new in baton.h to "+abiFile)

// TestABI keeps programs that were built against an earlier header working.
func TestABI(t *testing.T) {
	needTools(t)
	text, err := os.ReadFile(abiFile)
	if err != nil {
		t.Fatal(err)
	}
	promised, present := slices.Collect(strings.Lines(string(text))), describeABI(t)
	for _, line := range promised {
		if !slices.Contains(present, line) && !strings.HasPrefix(line, "least ") {
			t.Errorf("baton.h has changed or lost this: %s", line)
		}
	}
	for _, line := range present {
		if !slices.Contains(promised, line) && inPadding(line, promised) {
			t.Errorf("this lies in what old programs have as padding, and leave unset: %s", line)
		}
	}
	switch {
	case t.Failed() || len(present) == len(promised):
	case !*update:
		t.Error("baton.h has grown: raise BATON_VERSION if it has been released, and run this test with -update")
	default:
		if err := os.WriteFile(abiFile, []byte(strings.Join(present, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// inPadding reports whether a line is a field that starts within its struct's promised size.
func inPadding(line string, promised []string) bool {
	var name, field string
	var offset, size int
	if _, err := fmt.Sscanf(line, "field %s %s %d", &name, &field, &offset); err != nil {
		return false
	}
	return slices.ContainsFunc(promised, func(other string) bool {
		_, err := fmt.Sscanf(other, "least "+name+" %d", &size)
		return err == nil && offset < size
	})
}

// describeABI reads the layouts from what the compiler says of the header.
func describeABI(t *testing.T) (lines []string) {
	for _, f := range functions(readHeader(t)) {
		var kinds []string
		for _, p := range f.parameters {
			kinds = append(kinds, p.kind)
		}
		lines = append(lines, fmt.Sprintf("function %s %s (%s)\n", f.name, f.result, strings.Join(kinds, ", ")))
	}
	object := filepath.Join(t.TempDir(), "baton.o")
	run(t, "cc", "-c", "-g", "-fno-eliminate-unused-debug-types", "-xc", "baton.h", "-o", object)
	file, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if err != nil {
			t.Fatal(err)
		}
		if entry == nil {
			return lines
		}
		described, _ := data.Type(entry.Offset) // most entries are not types
		lines = append(lines, describeType(described)...)
	}
}

func describeType(described dwarf.Type) (lines []string) {
	switch described := described.(type) {
	case *dwarf.EnumType:
		for _, constant := range described.Val {
			lines = append(lines, fmt.Sprintf("constant %s %d\n", constant.Name, constant.Val))
		}
	case *dwarf.StructType:
		name := described.StructName
		if !strings.HasPrefix(name, "baton_") {
			return nil
		}
		// These grow, or are only ever in the library's own memory.
		word := "size"
		if described.Field[0].Name == "struct_size" || name == "baton_contact" || name == "baton_evidence" {
			word = "least"
		}
		lines = append(lines, fmt.Sprintf("%s %s %d\n", word, name, described.ByteSize))
		for _, field := range described.Field {
			lines = append(lines, fmt.Sprintf("field %s %s %d %s\n", name, field.Name, field.ByteOffset, field.Type))
		}
	}
	return lines
}

// readHeader returns baton.h on one line, without its comments.
func readHeader(t *testing.T) string {
	text, err := os.ReadFile("baton.h")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(text), "")), " ")
}

type (
	function struct {
		name, result string
		parameters   []parameter
	}
	parameter struct{ kind, name string }
)

func functions(header string) (all []function) {
	declared := regexp.MustCompile(`([^,]+[ *])(\w+)`)
	for _, match := range regexp.MustCompile(`(baton_error |int32_t |void |const char \*)(baton_\w+)\(([^)]*)\);`).FindAllStringSubmatch(header, -1) {
		f := function{name: match[2], result: strings.TrimSpace(match[1])}
		for _, p := range declared.FindAllStringSubmatch(match[3], -1) {
			f.parameters = append(f.parameters, parameter{strings.TrimSpace(p[1]), p[2]})
		}
		all = append(all, f)
	}
	return all
}
