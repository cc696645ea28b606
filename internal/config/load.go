package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

const maxFileSize = 256 << 10

// Load reads the configuration in the package's folder, and returns the zero
// Config when there is none. A mistake in the file is a usage error.
func Load(snapshot tree.Snapshot) (Config, error) {
	file := path.Join(snapshot.Dir, FileName)
	info, err := fs.Stat(snapshot.FS, file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Config{}, refuseOtherSpelling(snapshot)
	case err != nil:
		return Config{}, fmt.Errorf("read %s: %w", file, err)
	case info.IsDir() || info.Size() > maxFileSize:
		return Config{}, failure.Usagef("%s: must be a YAML file of at most %d KiB. Shorten or remove it.", file, maxFileSize>>10)
	}
	data, err := fs.ReadFile(snapshot.FS, file)
	if err != nil {
		return Config{}, fmt.Errorf("read %s: %w", file, err)
	}
	return parse(file, data)
}

// refuseOtherSpelling keeps a misnamed file's settings from being ignored in silence.
func refuseOtherSpelling(snapshot tree.Snapshot) error {
	file := path.Join(snapshot.Dir, ".dbtship.yaml")
	if _, err := fs.Stat(snapshot.FS, file); err == nil {
		return failure.Usagef("%s: dbtship reads only %s. Rename the file.", file, FileName)
	}
	return nil
}

func parse(file string, data []byte) (Config, error) {
	r := reader{file: file}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for first := true; ; first = false {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Config{}, syntaxError(file, err)
		}
		if root := document.Content[0]; first {
			r.readConfig(root)
		} else if !isNull(root) {
			r.faultf(&document, "a second YAML document starts here. Remove the \"---\" line.")
		}
	}
	if err := r.faults.err(); err != nil {
		return Config{}, err
	}
	return r.config, nil
}

func syntaxError(file string, err error) error {
	place := file
	line, cause := yamldoc.Locate(err)
	if line > 0 {
		place = fmt.Sprintf("%s:%d", file, line)
	}
	return failure.Usagef("%s: not valid YAML: %s. Indent with spaces, and quote any value that starts with * or holds \": \".", place, cause)
}
