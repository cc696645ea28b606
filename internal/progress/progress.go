// Package progress tells the user what a slow step is doing.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// A Log writes one line per step and is safe for concurrent use. A nil Log is silent.
type Log struct {
	mu     sync.Mutex
	out    io.Writer
	groups Grouper
	// width is set for a terminal, on whose last line the running tasks are shown.
	width func() int
	tasks []*Task
	// shown is the length of that line.
	shown int
}

// A Grouper is a log that can fold lines under a title.
type Grouper interface {
	io.Writer
	Group(title string) error
	EndGroup() error
}

// New returns a Log that writes to out, normally standard error.
func New(out io.Writer) *Log {
	log := &Log{out: out}
	file, isFile := out.(*os.File)
	if isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		log.width = func() int {
			width, _, _ := term.GetSize(int(file.Fd()))
			return width
		}
	}
	return log
}

// NewGrouped returns a Log whose groups fold.
func NewGrouped(out Grouper) *Log { return &Log{out: out, groups: out} }

// Stepf announces a step.
func (l *Log) Stepf(format string, args ...any) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.show("")
	_, _ = fmt.Fprintln(l.out, "dbtship:", printable(fmt.Sprintf(format, args...)))
	l.showTasks()
}

// Group folds the steps until end is called, in a log that can. Groups do not nest.
func (l *Log) Group(title string) (end func()) {
	if l == nil || l.groups == nil {
		return func() {}
	}
	_ = l.groups.Group(printable(title))
	return func() { _ = l.groups.EndGroup() }
}

// printable turns control characters into spaces, because names from the package under test must not drive the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
