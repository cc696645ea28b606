// Package linediff compares texts line by line.
package linediff

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// An Alignment says how a list of lines became another.
type Alignment struct {
	// Kept tells, for each old line, whether the new list has it.
	Kept []bool
	// Added holds the indexes of the new lines that come before each old line, and last those that follow all.
	Added [][]int
}

// Align matches as many lines of before and after as their order allows.
func Align(before, after []string) Alignment {
	// The library compares characters, so each distinct line stands as one, beyond the surrogates.
	symbols := map[string]rune{}
	encode := func(lines []string) (text []rune) {
		for _, line := range lines {
			if symbols[line] == 0 {
				symbols[line] = rune(0x10000 + len(symbols))
			}
			text = append(text, symbols[line])
		}
		return text
	}
	a := Alignment{Kept: make([]bool, len(before)), Added: make([][]int, len(before)+1)}
	from, to := 0, 0
	for _, run := range diffmatchpatch.New().DiffMainRunes(encode(before), encode(after), false) {
		for range utf8.RuneCountInString(run.Text) {
			switch run.Type {
			case diffmatchpatch.DiffEqual:
				a.Kept[from] = true
				from, to = from+1, to+1
			case diffmatchpatch.DiffDelete:
				from++
			case diffmatchpatch.DiffInsert:
				a.Added[from] = append(a.Added[from], to)
				to++
			}
		}
	}
	return a
}

// Show returns the removed and added lines, each run under its line number in before. Line endings are left out.
func Show(before, after string) string {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	a := Align(old, now)
	var out strings.Builder
	inRun := false
	write := func(at int, mark, line string) {
		if !inRun {
			fmt.Fprintf(&out, "@@ line %d @@\n", at+1)
		}
		inRun = true
		out.WriteString(mark + strings.Trim(line, "\r\n\ufeff") + "\n")
	}
	for at, added := range a.Added {
		for _, i := range added {
			write(at, "+", now[i])
		}
		if at < len(old) && !a.Kept[at] {
			write(at, "-", old[at])
		} else {
			inRun = false
		}
	}
	return out.String()
}
