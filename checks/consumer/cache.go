package consumer

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dbtship/dbtship/internal/cachedir"
	"github.com/dbtship/dbtship/internal/dbtrun"
)

// A keptBuild is all that dbt told of a build. Problems are worked out from it anew.
type keptBuild struct {
	Nodes       []*dbtrun.Node
	MissingVars []dbtrun.MissingVar
	Results     map[string]dbtrun.Result
	Stops       []dbtrun.Stop
	Tables      []keptTable
	Contents    map[string]*contents
	Shims       []string
	Pose        string
	ShimsUsed   []dbtrun.Shim
}

type keptTable struct {
	Relation dbtrun.Relation
	Table    *dbtrun.Table
}

// scratchMark stands for the scratch folder in a kept build's messages.
const scratchMark = "<dbtship scratch>"

// ownProgram tells apart every build of dbtship, released or not.
var ownProgram = sync.OnceValues(func() ([]byte, error) {
	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return digestOf(os.DirFS(filepath.Dir(name)), filepath.Base(name))
})

// cacheFile names an installed build after all that decides its outcome. It is empty for one that
// is not to be kept. The day counts too, since SQL that reads the clock gives other results tomorrow.
func (t *tester) cacheFile(b *build) string {
	if !b.cacheable() || b.earlier != nil || b.invented.designOnly || b.catalog != nil || !t.Warehouse.InMemory() {
		return ""
	}
	dir, dirErr := t.CacheDir, error(nil)
	if dir == "" {
		dir, dirErr = cachedir.Default()
	}
	program, programErr := ownProgram()
	files, filesErr := digestOf(os.DirFS(b.dir), ".")
	// A user's own dbt can change under one path.
	libraries, _ := fs.Glob(os.DirFS(filepath.Dir(filepath.Dir(b.dbt.Python))), "lib/*/site-packages/*.dist-info")
	inputs, err := json.Marshal([]any{
		program, files, b.dbt, libraries, b.vars, b.depth, b.declared, b.keepsValues, time.Now().UTC().Format(time.DateOnly),
	})
	if errors.Join(dirErr, programErr, filesErr, err) != nil {
		return ""
	}
	return filepath.Join(dir, "builds", fmt.Sprintf("%x.json.gz", sha256.Sum256(inputs)))
}

func digestOf(files fs.FS, root string) ([]byte, error) {
	digest := sha256.New()
	err := fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		size, err := io.Copy(digest, file)
		_, _ = fmt.Fprintf(digest, "\x00%s\x00%d\x00", name, size)
		return errors.Join(err, file.Close())
	})
	return digest.Sum(nil), err
}

// recall fills the build from a file, unless that is absent or damaged.
func (b *build) recall(file string) bool {
	packed, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return false
	}
	var kept keptBuild
	text, err := io.ReadAll(reader)
	if err != nil || json.Unmarshal(bytes.ReplaceAll(text, []byte(scratchMark), inJSON(b.dir)), &kept) != nil {
		return false
	}
	b.manifest, b.missingVars, b.results, b.stops = dbtrun.NewManifest(kept.Nodes), kept.MissingVars, kept.Results, kept.Stops
	b.contents, b.shims, b.shimming = kept.Contents, kept.Shims, shimState{pose: kept.Pose, used: kept.ShimsUsed}
	b.tables = map[dbtrun.Relation]*dbtrun.Table{}
	for _, table := range kept.Tables {
		b.tables[table.Relation] = table.Table
	}
	return true
}

// keep writes the build to a file, and removes those of earlier days. Made-up tables depend on the other version too.
func (b *build) keep(file string) error {
	if file == "" || b.manifest == nil || b.invented.any() {
		return nil
	}
	kept := keptBuild{
		Nodes: b.manifest.Nodes, MissingVars: b.missingVars, Results: b.results, Stops: b.stops,
		Contents: b.contents, Shims: b.shims, Pose: b.shimming.pose, ShimsUsed: b.shimming.used,
	}
	for relation, table := range b.tables {
		kept.Tables = append(kept.Tables, keptTable{relation, table})
	}
	text, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write(bytes.ReplaceAll(text, inJSON(b.dir), []byte(scratchMark)))
	dir := filepath.Dir(file)
	if err := errors.Join(writer.Close(), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	// A reader that meets a half-written file fails gzip's checksum, and builds.
	return os.WriteFile(file, packed.Bytes(), 0o600)
}

func inJSON(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted[1 : len(quoted)-1]
}
