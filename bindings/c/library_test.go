package main_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/bindings/internal/binding"
)

func TestOnASimulatedNetwork(t *testing.T) {
	needLibrary(t)
	for _, name := range []string{"play", "engine", "misuse", "signals"} {
		t.Run(name, func(t *testing.T) { run(t, compile(t, "testdata/"+name+".c")) })
	}
}

func TestFindingAGame(t *testing.T) {
	needLibrary(t)
	run(t, compile(t, "testdata/lobby.c"), serve(t))
}

func TestExample(t *testing.T) {
	needLibrary(t)
	besideNativePeer(t, "c", compile(t, "example/drive.c"))
}

func TestCSharp(t *testing.T) {
	needLibrary(t)
	wrapper, _ := filepath.Glob("../csharp/Baton/*.cs") // the patterns are well formed
	tests, _ := filepath.Glob("../csharp/test/*.cs")
	program := filepath.Join(t.TempDir(), "tests.exe")
	run(t, "mcs", slices.Concat([]string{"-warnaserror", "-out:" + program}, wrapper, tests)...)
	besideNativePeer(t, "csharp", "mono", program, abiFile)
}

func TestHeaderIsCPlusPlus(t *testing.T) {
	needTools(t)
	run(t, "c++", "-std=c++11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-xc++", "baton.h")
}

func TestHeaderHasEveryCodeAndKind(t *testing.T) {
	header := readHeader(t)
	want := func(prefix, word string, number int) {
		if constant := fmt.Sprintf("%s%s = %d", prefix, strings.ToUpper(word), number); !strings.Contains(header, constant) {
			t.Errorf("baton.h lacks %s", constant)
		}
	}
	for code := binding.OK + 1; code.String() != ""; code++ {
		want("BATON_ERROR_", code.String(), int(code))
	}
	for kind := binding.EventReady; kind.String() != ""; kind++ {
		want("BATON_EVENT_", kind.String(), int(kind))
	}
}

// mayBeNull lists the pointers that the header says may be NULL.
var mayBeNull = strings.Fields(`
	list_rooms.token list_rooms.user shown_at.shown_time spawn.name spawn.motion spawn.id push.at push.twist force.at force.torque
	joint.joint cast.probe put.player put.json put_text.player put_text.text put_number.player add.player get.player get_text.player
	get_number.player get_keys.player send.to network_set_link.from network_set_link.to`)

// TestNullPointersAndStaleHandles calls every function of the header with each of them in turn.
func TestNullPointersAndStaleHandles(t *testing.T) {
	needLibrary(t)
	header := readHeader(t)
	var calls []string
	for _, f := range functions(header) {
		for i, p := range f.parameters {
			args := make([]string, len(f.parameters))
			for j, other := range f.parameters {
				args[j] = anArgument(header, other.kind)
			}
			call := func(arg string) string { args[i] = arg; return f.name + "(" + strings.Join(args, ", ") + ")" }
			switch {
			case p.kind == "baton_room" || p.kind == "baton_network":
				for _, handle := range []string{"0", "closed.handle", "0xffffffff"} {
					calls = append(calls, fmt.Sprintf(`FAILS(%s, STALE_HANDLE, "handle");`, call("("+p.kind+"){"+handle+"}")))
				}
			case !strings.Contains(p.kind, "*") && p.kind != "baton_room_found":
			case !slices.Contains(mayBeNull, strings.TrimPrefix(f.name, "baton_")+"."+p.name):
				calls = append(calls, fmt.Sprintf(`FAILS(%s, INVALID, "null pointer");`, call("NULL")))
			default:
				calls = append(calls, fmt.Sprintf(`error = %s; CHECK(error != BATON_ERROR_INTERNAL && (!error || !strstr(baton_error_message(), "null")));`, call("NULL")))
			}
		}
	}
	if len(calls) < 300 {
		t.Fatalf("only %d calls were made from the header", len(calls))
	}
	source := filepath.Join(t.TempDir(), "calls.c")
	program := `#include "check.h"
		static void found(void *user, const baton_room_info *info) { (void)user, (void)info; }
		int main(void) {
			baton_error error;
			start();
			baton_room closed = b;
			OK(baton_close(closed));
			` + strings.Join(calls, "\n") + `
			OK(baton_update(a));
			return 0;
		}`
	if err := os.WriteFile(source, []byte(program+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, compile(t, source))
}

// anArgument returns a well-formed argument of a type. The text is JSON and no URL, so nothing is dialled.
func anArgument(header, kind string) string {
	pointee, isPointer := strings.CutSuffix(kind, "*")
	pointee = strings.TrimSpace(pointee)
	name := strings.TrimPrefix(pointee, "const ")
	other := "(" + kind + "){0}"
	switch {
	case strings.Contains(header, "struct "+name+" { size_t struct_size;"):
		other = "&(" + name + "){.struct_size = sizeof(" + name + ")}"
	case isPointer:
		other = "&(" + pointee + "){0}"
	}
	return cmp.Or(map[string]string{
		"baton_room": "a", "baton_network": "net", "baton_room_found": "found", "size_t": "1", "double": "1",
		"const char *": `"1"`, "const void *": `"1"`, "void *": "&a", "const baton_property *": `&(baton_property){"a", "b"}`,
	}[kind], other)
}
