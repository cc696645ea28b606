// Package install proves that a version installs with `dbt deps` by `git:` and `revision:`, before its tag is public.
package install

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

const timeout = 5 * time.Minute

// A Version is a release that does not exist yet.
type Version struct {
	Tree tree.Snapshot
	// Replaced holds the files that the release changes, by their path in the repository.
	Replaced map[string]string
	Tag      string
}

// Prove tags the version in a scratch repository and has dbt install it from there. It returns dbt's objection, or "".
func Prove(ctx context.Context, dbt dbtenv.Install, version Version) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	home, err := os.MkdirTemp("", "dbtship-install-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(home) }() // What is left is in the system's temporary folder.
	repository, consumer := filepath.Join(home, "package"), filepath.Join(home, "consumer")
	if err := version.commit(ctx, repository); err != nil {
		return "", fmt.Errorf("make a scratch repository: %w", err)
	}
	if err := version.writeConsumer(consumer, repository); err != nil {
		return "", err
	}
	session, err := dbtrun.Start(ctx, dbt, dbtrun.Warehouse{}, home)
	if err != nil {
		return "", err
	}
	defer session.Close()
	stop, err := session.InstallFromGit(consumer)
	if stop == nil {
		return "", err
	}
	return strings.ReplaceAll(stop.Message, home+string(filepath.Separator), ""), nil
}

func (v Version) commit(ctx context.Context, dir string) error {
	if err := v.Tree.Export(filepath.Join(dir, v.Tree.Dir)); err != nil {
		return err
	}
	for name, text := range v.Replaced {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="}, {"add", "--all", "--force"}, {"commit", "--quiet", "--message=Release"}, {"tag", "--", v.Tag},
	} {
		git := gitstore.Command(ctx, ".git", append([]string{"--work-tree=.", "-c", "user.name=dbtship", "-c", "user.email=dbtship@localhost"}, args...)...)
		// The user's own settings could sign, filter or run hooks.
		git.Dir, git.Env = dir, append(git.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args[0], err, output)
		}
	}
	return nil
}

func (v Version) writeConsumer(dir, repository string) error {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(repository), "/")}
	entry := map[string]string{"git": address.String(), "revision": v.Tag}
	if v.Tree.Dir != "." {
		entry["subdirectory"] = v.Tree.Dir
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for name, content := range map[string]any{
		tree.ProjectFile: map[string]any{"name": "dbtship_consumer", "version": "1.0.0", "config-version": 2, "profile": dbtrun.Profile},
		"packages.yml":   map[string]any{"packages": []any{entry}},
	} {
		text, err := yaml.Marshal(content)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
