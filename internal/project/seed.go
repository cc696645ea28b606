package project

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// SeedColumns returns the names in a seed's header. Seeds can be large, so Read leaves them unopened.
func (p *Project) SeedColumns(seed *Node, delimiter rune) ([]string, error) {
	file, err := p.Tree.FS.Open(seed.File)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	rows := csv.NewReader(unicode.UTF8BOM.NewDecoder().Reader(file))
	rows.Comma, rows.LazyQuotes = delimiter, true
	header, err := rows.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the header of %s: %w", seed.File, err)
	}
	return header, nil
}
