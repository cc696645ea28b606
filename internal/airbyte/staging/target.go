package staging

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
)

// A target is the package that the files go into.
type target struct {
	// project is nil when the folder holds none yet.
	project                    *project.Project
	name, modelPath, macroPath string
}

func readTarget(dir string) (*target, error) {
	t := &target{modelPath: "models", macroPath: "macros"}
	if _, err := os.Stat(filepath.Join(dir, tree.ProjectFile)); errors.Is(err, fs.ErrNotExist) {
		absolute, err := filepath.Abs(dir)
		t.name = asciiName(filepath.Base(absolute))
		// The name also qualifies the macros in Jinja, where it must not hide one of dbt's.
		if !airbyte.IsPlain(t.name) || len(t.name) < 2 || airbyte.ListsWord(jinjaNames, t.name) {
			t.name = strings.TrimSuffix("airbyte_"+t.name, "_")
		}
		return t, err
	} else if err != nil {
		return nil, failure.Usagef("%s cannot be a package's folder: %w", dir, err)
	}

	snapshot, err := tree.Folder(dir)
	if err != nil {
		return nil, err
	}
	if t.project, err = project.Read(snapshot); err != nil {
		return nil, err
	}
	if t.name = t.project.Name; !airbyte.IsPlain(t.name) {
		return nil, failure.Usagef("%s must be valid YAML and give a `name` of letters, digits and underscores", filepath.Join(dir, tree.ProjectFile))
	}
	if t.modelPath, err = t.firstPath(t.modelPath, "model-paths", "source-paths"); err != nil {
		return nil, err
	}
	t.macroPath, err = t.firstPath(t.macroPath, "macro-paths")
	return t, err
}

const jinjaNames = ` adapter and api builtins column config context database dbt elif else env exceptions execute false flags for graph if in is key
 log model modules none not or print range ref render return schema self set source sql target this true type validation value var write zip `

func (t *target) firstPath(fallback string, keys ...string) (string, error) {
	for _, key := range keys {
		if setting := t.project.Settings.Key(key); !setting.Empty() {
			folders := setting.Texts()
			if len(folders) == 0 || !filepath.IsLocal(folders[0]) || strings.Contains(folders[0], "{") {
				place := setting.Place()
				return "", failure.Usagef("%s:%d: `%s` must start with a folder inside the package, for the new files to go to", place.File, place.Line, key)
			}
			return path.Clean(filepath.ToSlash(folders[0])), nil
		}
	}
	return fallback, nil
}

func (t *target) defaultSource() string {
	return newNames(maxSourceName).take(strings.ToLower(t.name))
}

// projectFile returns dbt_project.yml, unless there is one.
func (t *target) projectFile() []File {
	if t.project != nil {
		return nil
	}
	return []File{{tree.ProjectFile, fmt.Sprintf("name: %q\nversion: 0.1.0\nconfig-version: 2\n", t.name)}}
}

// relative turns a name from the repository's root into one from the package's.
func (t *target) relative(file string) string {
	return strings.TrimPrefix(file, t.project.Tree.Dir+"/")
}

// checkNames refuses to declare again what another file does, since dbt would then not parse the package.
func (g *generator) checkNames(files []File) error {
	if g.project == nil {
		return nil
	}
	written, declared := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		written[file.Path] = true
	}
	for _, s := range g.sources {
		for _, m := range s.models {
			declared[m.name], declared[s.name+"."+m.table] = true, true
		}
	}
	clash := func(place report.Place, what, name, advice string) error {
		return failure.Usagef("%s:%d already has the %s %s, and nothing was written. %s", place.File, place.Line, what, name, advice)
	}
	const rename = "Remove it, or choose another name with --source"
	for _, source := range g.project.Sources {
		if declared[source.Key()] && !written[g.relative(source.Properties.File)] {
			return clash(source.Properties.Place(), "source table", source.Key(), rename)
		}
	}
	for _, node := range g.project.Nodes {
		if node.Referable() && declared[node.Name] && !written[g.relative(node.File)] {
			return clash(node.Place, string(node.Kind), node.Name, rename)
		}
	}
	for _, macro := range g.project.Macros {
		if strings.Contains(macros, "macro "+macro.Name+"(") && !written[g.relative(macro.File)] {
			return clash(macro.Place, "macro", macro.Name, "Remove or rename it")
		}
	}
	return nil
}

// leftOver returns the models in the source's folder that this run does not write.
func (g *generator) leftOver(files []File) []string {
	var left []string
	for _, node := range cmp.Or(g.project, new(project.Project)).Nodes {
		file := g.relative(node.File)
		if path.Dir(file) == g.folder() && !slices.ContainsFunc(files, func(f File) bool { return f.Path == file }) {
			left = append(left, file)
		}
	}
	return left
}
