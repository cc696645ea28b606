package project

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

const maxHeader = 256 << 10

// SeedColumns returns the names in a seed's header. Seeds can be large, so Read leaves them unopened.
func (p *Project) SeedColumns(seed *Node, delimiter rune) ([]string, error) {
	data, err := fs.ReadFile(p.Tree.FS, seed.File)
	if err != nil {
		return nil, err
	}
	// Python's reader also takes a lone CR as the end of a line.
	start := bytes.TrimPrefix(data[:min(len(data), maxHeader)], []byte("\uFEFF"))
	rows := csv.NewReader(bytes.NewReader(bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))))
	rows.Comma, rows.LazyQuotes = delimiter, true
	header, err := rows.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the header of %s: %w", seed.File, err)
	}
	return header, nil
}
