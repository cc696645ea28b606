package project

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/sync/errgroup"
)

// A role is what dbt takes a file for, which its folder and its ending decide.
type role uint8

const (
	ignoredFile role = iota
	modelFile
	pythonFile
	seedFile
	snapshotFile
	macroFile
	testFile
	analysisFile
	functionFile
	docsFile
	propertyFile
)

type resourceFile struct {
	role role
	// name is from the repository's root, and folders are those below the resource path.
	name    string
	folders []string

	parsed *parsedFile
	err    error
}

func (f *resourceFile) stem() string {
	return strings.TrimSuffix(path.Base(f.name), path.Ext(f.name))
}

// listFiles finds the files that dbt would read, and parses them on all cores.
func (r *reader) listFiles() []*resourceFile {
	ignore := r.ignorePatterns()
	type use struct {
		name string
		role role
	}
	seen := map[use]bool{}
	var files []*resourceFile
	for _, kind := range []struct {
		key, formerKey, fallback string
		role                     role
	}{
		{"model-paths", "source-paths", "models", modelFile},
		{"seed-paths", "data-paths", "seeds", seedFile},
		{"snapshot-paths", "", "snapshots", snapshotFile},
		{"macro-paths", "", "macros", macroFile},
		{"test-paths", "", "tests", testFile},
		{"analysis-paths", "", "analyses", analysisFile},
		{"function-paths", "", "functions", functionFile},
		{"docs-paths", "", "models", docsFile},
	} {
		for _, folder := range r.folders(kind.key, kind.formerKey, kind.fallback) {
			r.walk(folder, ignore, func(name string, folders []string) {
				file := &resourceFile{role: roleOf(kind.role, folders, path.Ext(name)), name: name, folders: folders}
				if key := (use{name, file.role}); file.role != ignoredFile && !seen[key] {
					seen[key] = true
					files = append(files, file)
				}
			})
		}
	}

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		group.Go(func() error {
			file.parsed, file.err = r.parse(file)
			return nil
		})
	}
	_ = group.Wait() // Each file keeps its own error.
	return files
}

func (r *reader) parse(file *resourceFile) (*parsedFile, error) {
	as := asTemplate
	switch file.role {
	case propertyFile:
		as = asYAML
	case macroFile:
		as = asMacros
	case snapshotFile:
		as = asSnapshots
	case docsFile:
		as = asDocs
	case pythonFile, seedFile, functionFile:
		id, _ := identify(r.project.Tree, file.name)
		return &parsedFile{content: id}, nil
	}
	return r.cache.parse(r.project.Tree, file.name, as)
}

func roleOf(folder role, folders []string, ending string) role {
	if folder == testFile && len(folders) > 0 {
		switch folders[0] {
		case "generic":
			folder = macroFile
		case "fixtures":
			return ignoredFile
		}
	}
	switch ending = strings.ToLower(ending); {
	case ending == ".md":
		return docsFile
	case folder == docsFile:
	case ending == ".yml", ending == ".yaml":
		return propertyFile
	case ending == ".py" && folder == modelFile:
		return pythonFile
	case ending == ".py" && folder == functionFile, ending == ".csv" && folder == seedFile, ending == ".sql" && folder != seedFile:
		return folder
	}
	return ignoredFile
}

func (r *reader) walk(folder string, ignore gitignore.Matcher, visit func(name string, folders []string)) {
	root := r.inRepository(folder)
	if !fs.ValidPath(root) {
		r.faultf(InvalidProject, r.project.Settings.Place(), "The folder `%s` is outside the repository, so consumers would not get it.", folder)
		return
	}
	err := fs.WalkDir(r.project.Tree.FS, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.ContainsAny(entry.Name()[:1], ".#~") {
			return err
		}
		if ignore.Match(strings.Split(relative(r.project.Tree.Dir, name), "/"), false) {
			return nil
		}
		parts := strings.Split(relative(root, name), "/")
		visit(name, parts[:len(parts)-1:len(parts)-1])
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.fail(err)
	}
}

func relative(folder, name string) string { return strings.TrimPrefix(name, folder+"/") }

func (r *reader) ignorePatterns() gitignore.Matcher {
	data, err := fs.ReadFile(r.project.Tree.FS, r.inRepository(".dbtignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.fail(err)
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return gitignore.NewMatcher(patterns)
}
