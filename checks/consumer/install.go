package consumer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/versions"
)

// A member is a dbt project that takes part in a run.
type member struct {
	name string
	tree tree.Snapshot
	// read is set for the package and the test project, whose files the maintainer can mend.
	read *project.Project
	// declared is the entry that brought a dependency in.
	declared   report.Place
	hubVersion string
	// dir is its copy in the scratch folder.
	dir string
}

// obstacle returns what is known to stop the plan before anything is installed.
func (p plan) obstacle(dbtVersion string) *problem {
	if allowed, err := versions.ParseRange(p.pkg.RequireDbt...); err == nil && !allowed.Allows(dbtVersion) && !allowed.Empty() {
		return newProblem(unsuitableSetup, p.pkg.Settings.KeyPlace("require-dbt-version"), fmt.Sprintf(
			"The package requires dbt %s, and this is dbt %s. Widen `require-dbt-version`, or name a dbt in that range with --dbt.",
			allowed, dbtVersion))
	}
	if p.depth != compileOnly {
		return nil
	}
	for _, dependency := range p.pkg.Dependencies {
		if dependency.Local != "" {
			return newProblem(packageFault, dependency.Place, fmt.Sprintf(
				"dbt looks for the local dependency `%s` in the consumer's project, which does not have it. Depend on a Hub or git package instead.",
				dependency.Local))
		}
	}
	return nil
}

// resolve returns the package, its test project if any, and their
// dependencies; or else the problem in their declarations.
func (t *tester) resolve(ctx context.Context, p plan) ([]*member, *problem, error) {
	var members []*member
	var roots []tree.Snapshot
	for _, root := range []*project.Project{p.pkg, p.fixtures} {
		if root == nil {
			continue
		}
		members = append(members, &member{name: root.Name, tree: root.Tree, read: root})
		// A project without a name is left for dbt to refuse.
		if root.Name != "" && p.pkg.Name != "" {
			roots = append(roots, root.Tree)
		}
	}
	resolve := t.Deps.Resolve
	if p.lowest {
		resolve = t.Deps.ResolveLowest
	}
	packages, err := resolve(ctx, p.dbt.Version, roots...)
	if conflict, ok := errors.AsType[*deps.Conflict](err); ok {
		return nil, newProblem(packageFault, conflict.Place, conflict.Message), nil
	}
	if unsupported, ok := errors.AsType[*deps.Unsupported](err); ok {
		return nil, newProblem(missingConfig, unsupported.Place, unsupported.Message), nil
	}
	for _, dependency := range packages {
		installed := &member{name: dependency.Name, tree: dependency.Tree, declared: dependency.DeclaredBy[0].Place}
		if members = append(members, installed); dependency.Kind == deps.KindHub {
			installed.hubVersion = dependency.Version
		}
	}
	return members, nil, err
}

// install writes the consumer project under dir, as `dbt deps` would leave
// it, and returns its folder. Everything is a copy, so that dbt can alter
// neither the checkout nor the cache.
func install(dir string, p plan, members []*member) (string, error) {
	root := filepath.Join(dir, "project")
	var err error
	if p.fixtures == nil {
		err = writeYAML(filepath.Join(root, tree.ProjectFile), map[string]any{
			"name": "dbtship_consumer", "version": "1.0.0", "config-version": 2, "profile": dbtrun.Profile,
		})
	} else {
		root, err = copyTestProject(root, p.fixtures)
	}
	if err != nil {
		return "", err
	}

	var entries []map[string]string
	for i, member := range members {
		if member.read != nil && member.read == p.fixtures {
			member.dir = root
			continue
		}
		// dbt takes a package's name from its project file, so no name needs to be in a path.
		folder := fmt.Sprintf("dbt_packages/%03d", i)
		member.dir = filepath.Join(root, filepath.FromSlash(folder))
		if err := member.tree.Export(member.dir); err != nil {
			return "", err
		}
		entries = append(entries, map[string]string{"local": folder})
	}
	return root, writeYAML(filepath.Join(root, "packages.yml"), map[string]any{"packages": entries})
}

// copyTestProject puts a test project at its own path under repository, with
// the folders outside it that it names, and without its ways of installing.
func copyTestProject(repository string, p *project.Project) (string, error) {
	inCopy := func(s tree.Snapshot) string { return filepath.Join(repository, filepath.FromSlash(s.Dir)) }
	for _, setting := range p.Settings.Entries() {
		if !strings.HasSuffix(setting.Key, "-paths") {
			continue
		}
		for _, folder := range setting.Value.Texts() {
			shared := p.Tree
			shared.Dir = path.Join(shared.Dir, folder)
			if _, err := fs.Stat(shared.FS, shared.Dir); err != nil || within(shared.Dir, p.Tree.Dir) {
				continue
			}
			if err := shared.Export(inCopy(shared)); err != nil {
				return "", err
			}
		}
	}
	root := inCopy(p.Tree)
	if err := p.Tree.Export(root); err != nil {
		return "", err
	}
	for _, name := range []string{"dependencies.yml", "package-lock.yml"} {
		if err := os.RemoveAll(filepath.Join(root, name)); err != nil {
			return "", err
		}
	}
	// The line is left blank, so that dbt's line numbers stay true.
	installPath := regexp.MustCompile(`(?m)^["']?packages-install-path["']?[ \t]*:.*$`)
	settings := installPath.ReplaceAllString(readText(p.Tree, tree.ProjectFile), "")
	return root, os.WriteFile(filepath.Join(root, tree.ProjectFile), []byte(settings), 0o600)
}

func writeYAML(name string, value any) error {
	data, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}
