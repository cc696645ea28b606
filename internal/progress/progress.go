// Package progress tells the user what a slow step is doing.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"
)

// A Log writes one line per step and is safe for concurrent use. A nil Log is silent.
type Log struct {
	mu  sync.Mutex
	out io.Writer
}

// New returns a Log that writes to out, normally standard error.
func New(out io.Writer) *Log { return &Log{out: out} }

// Stepf announces a step. Control characters become spaces, because names
// from the package under test must not drive the terminal.
func (l *Log) Stepf(format string, args ...any) {
	if l == nil {
		return
	}
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = fmt.Fprintln(l.out, "dbtship:", line)
}
