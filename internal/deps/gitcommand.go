package deps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/deps/download"
	"github.com/dbtship/dbtship/internal/proc"
)

// git runs the git program, which knows the user's credentials and proxies, in
// a scratch folder, where no repository's configuration applies.
type git struct{ dir string }

func withGit(work func(git) error) error {
	dir, err := os.MkdirTemp("", "dbtship-git-")
	if err != nil {
		return fmt.Errorf("make a scratch folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return work(git{dir})
}

func (g git) run(ctx context.Context, stdout io.Writer, args ...string) error {
	var stderr strings.Builder
	command := proc.Command(ctx, "git", args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = g.dir, gitEnvironment(), stdout, &stderr
	switch err := command.Run(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not installed, and a git dependency needs it")
	default:
		words := strings.Fields(stderr.String())
		for i, word := range words {
			words[i] = download.Redact(word)
		}
		return fmt.Errorf("git: %.600s", cmp.Or(strings.Join(words, " "), err.Error()))
	}
}

// archive unpacks a commit into dir, under the same limits as any download.
func (g git) archive(ctx context.Context, commit, dir, source string) error {
	reader, writer := io.Pipe()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		writer.CloseWithError(g.run(ctx, writer, "--git-dir=.", "archive", "--format=tar", "--prefix=package/", commit))
	}()
	err := unpack(reader, dir, source)
	_ = reader.Close()
	<-finished
	return err
}

func gitEnvironment() []string {
	// A hook that runs dbtship sets these to the user's own repository.
	repositoryVariables := []string{
		"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_SHALLOW_FILE",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	if os.Getenv("GIT_SSH_COMMAND") == "" && os.Getenv("GIT_SSH") == "" {
		env = append(env, "GIT_SSH_COMMAND=ssh -o BatchMode=yes")
	}
	return append(env, "LC_ALL=C", "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never")
}
