package dbtrun

import (
	"context"
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/proc"
)

//go:embed *.py
var modules embed.FS

// A worker is the process behind a Session.
type worker struct {
	requests io.Writer
	replies  io.Reader
	// end kills the process and its descendants, waits, and says how it ended and what it printed last.
	// It may be called again, and from any goroutine.
	end func() (status, output string)
}

// python prepares a process that runs one of the modules. It must be sent sources as its first line.
func python(ctx context.Context, dbt dbtenv.Install, module string) (command *exec.Cmd, sources []byte) {
	texts := map[string]string{}
	names, _ := fs.Glob(modules, "*.py")
	for _, name := range names {
		text, _ := modules.ReadFile(name)
		texts[strings.TrimSuffix(name, ".py")] = string(text)
	}
	sources, _ = json.Marshal(texts)
	// -I keeps a package's files out of Python's imports, and -B keeps dbt's install unchanged.
	command = proc.Command(ctx, dbt.Python, "-I", "-B", "-X", "utf8", "-c", texts["boot"], module)
	// The session's own folder comes later, so until then there is none to read settings from.
	command.Dir = filepath.Dir(dbt.Python)
	command.Env = environment(command.Dir)
	return command, append(sources, '\n')
}

// spawn starts a worker that imports dbt itself.
func spawn(dbt dbtenv.Install) (*worker, error) {
	ctx, kill := context.WithCancel(context.Background())
	command, sources := python(ctx, dbt, "worker")
	var output tail
	command.Stderr = &output
	w := &worker{end: sync.OnceValues(func() (string, string) {
		kill()
		_ = command.Wait()
		return command.ProcessState.String(), output.String()
	})}
	var err error
	if w.requests, err = command.StdinPipe(); err == nil {
		w.replies, err = command.StdoutPipe()
	}
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	// If Python has ended already, the first call says why.
	_, _ = w.requests.Write(sources)
	return w, nil
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 2000
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(string(t.text)) }
