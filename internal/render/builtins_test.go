package render

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/proc"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

// Packages pass arguments by name, so the stand-ins must take the names that dbt's own macros do.
func TestBuiltinsHaveTheSignaturesOfDbtsMacros(t *testing.T) {
	if _, errs := jinja.ParseBlocks("dbt", builtinSource); len(errs) > 0 {
		t.Fatal(errs)
	}
	folder, err := proc.Command(t.Context(), dbtenvtest.Install(t).Python, "-c",
		"import dbt.include.global_project as p; print(p.PACKAGE_PATH)").Output()
	if err != nil {
		t.Fatal(err)
	}
	dbt, err := project.Read(tree.FromFS(os.DirFS(filepath.Clean(strings.TrimSpace(string(folder)))), "dbt"))
	if err != nil || len(dbt.Faults) > 0 {
		t.Fatal(err, dbt.Faults)
	}
	names := func(macro *project.Macro) (names []string) {
		for _, param := range macro.Definition.Params {
			names = append(names, param.Name)
		}
		return names
	}
	originals := newLibrary(dbt).macros
	for name := range originals {
		if !strings.Contains(name, "__") && !strings.HasPrefix(name, "test_") && !strings.HasPrefix(name, "materialization_") && !IsDbtMacro(name) {
			t.Errorf("dbtmacros.txt lacks %s", name)
		}
	}
	for name, standIn := range builtins().macros {
		if original := originals[name]; original == nil || !slices.Equal(names(standIn), names(original)) {
			t.Errorf("%s%v is not how dbt declares it", name, names(standIn))
		}
	}
}
