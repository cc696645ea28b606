package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Data flows from files to the Hub, and imports point against the flow.
func TestImportsPointAgainstTheFlow(t *testing.T) {
	const module = "github.com/dbtship/dbtship/"
	flow := []string{
		"internal/tree", "internal/project", "internal/surface", "internal/render", "internal/infer",
		"checks", "release", "hub", "internal/pipeline", "internal/bot", "cmd",
	}
	stage := func(path string) int {
		return slices.IndexFunc(flow, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") })
	}
	listing, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Deps \" \"}}", "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := stage(paths[0])
		if own < 0 && strings.HasPrefix(paths[0], module+"internal/") && !strings.HasSuffix(paths[0], "test") {
			own = slices.Index(flow, "internal/infer") // All that the stages stand on.
		}
		for _, path := range paths[1:] {
			if own >= 0 && stage(path) > own {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
