package consumer

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
)

// An excerpt is a file of one of the run's projects, or one macro of it.
type excerpt struct {
	owner *member
	// path is within the owner, and text starts after skipped lines.
	path    string
	skipped int
	text    string
	macro   string
}

func (e excerpt) from(p *project.Project) bool { return e.owner != nil && e.owner.read == p }

// editable reports whether the excerpt is in the maintainer's repository.
func (e excerpt) editable() bool { return e.owner != nil && e.owner.read != nil }

// jinja is the text of a SQL file. A YAML file is many templates, of which one says nothing about the others.
func (e excerpt) jinja() string {
	if path.Ext(e.path) != ".sql" {
		return ""
	}
	return e.text
}

// faults are those that dbtship's own reading found in an editable excerpt's file.
func (e excerpt) faults() []report.Finding {
	return filter(e.owner.read.Faults, func(f report.Finding) bool { return f.File == e.at(0).File })
}

// at is the place of the excerpt's line with this index.
func (e excerpt) at(index int) report.Place {
	return report.Place{File: path.Join(e.owner.tree.Dir, e.path), Line: e.skipped + index + 1}
}

// find returns the index of the first line that matches, comment lines apart.
func (e excerpt) find(wanted *regexp.Regexp) (int, bool) {
	for i, line := range strings.Split(e.text, "\n") {
		if wanted.MatchString(line) && !pattern(`^\s*(--|#|\{#)`).MatchString(line) {
			return i, true
		}
	}
	return 0, false
}

// excerptOf reads a file, narrowed to a macro's definition when one is named.
func excerptOf(owner *member, file, macro string) (excerpt, bool) {
	if owner == nil {
		return excerpt{}, false
	}
	e := excerpt{owner: owner, path: path.Clean(filepath.ToSlash(file)), macro: macro}
	e.text = readText(owner.tree, e.path)
	if macro == "" {
		return e, e.text != ""
	}
	definition := regexp.MustCompile(`(?s)\{%[-+\s]*(macro\s+` + regexp.QuoteMeta(macro) + `|(data_)?test\s+` +
		regexp.QuoteMeta(strings.TrimPrefix(macro, "test_")) + `)\s*\(.*?(\{%[-+\s]*end(macro|test|data_test)|$)`)
	span := definition.FindStringIndex(e.text)
	if span == nil {
		return excerpt{}, false
	}
	e.skipped, e.text = strings.Count(e.text[:span[0]], "\n"), e.text[span[0]:span[1]]
	return e, true
}

func (b *build) excerptOfNode(n *dbtrun.Node) (excerpt, bool) {
	if n.Kind == dbtrun.Macro {
		return excerptOf(b.member(n.Package), n.Path, n.Name)
	}
	return excerptOf(b.member(n.Package), n.Path, "")
}

// framesOf returns the code that an incident names, innermost first: the
// macros of its stack, then its file. dbt gives paths without their package,
// so each is tried in turn.
func (b *build) framesOf(in incident) []excerpt {
	var frames []excerpt
	add := func(owners []*member, file, macro string) {
		for _, owner := range owners {
			if e, ok := excerptOf(owner, file, macro); ok {
				frames = append(frames, e)
				return
			}
		}
	}
	for _, match := range pattern(`(?m)^\s*> (?:in|called by) macro (\S+) \((.+)\)$`).FindAllStringSubmatch(in.message, -1) {
		add(b.members, match[2], match[1])
	}
	if in.file.Path != "" {
		add([]*member{b.member(in.file.Package)}, in.file.Path, "")
		return frames
	}
	for _, file := range pattern(`[^\s()'"]+\.(sql|ya?ml|csv|py|md)\b`).FindAllString(in.message, 10) {
		if owner, within := b.ownerOf(file); owner != nil {
			add([]*member{owner}, within, "")
		} else {
			add(b.members, file, "")
		}
	}
	// dbt names only the folder of a package whose project file it refuses.
	if owner, _ := b.ownerOf(capture(`Error encountered in (.+)`, in.message) + string(filepath.Separator)); owner != nil {
		add([]*member{owner}, tree.ProjectFile, "")
	}
	return frames
}

// ownerOf returns the project whose copy holds a scratch path, and the path within it.
func (b *build) ownerOf(name string) (owner *member, within string) {
	for _, member := range b.members {
		rest, ok := strings.CutPrefix(name, member.dir+string(filepath.Separator))
		if ok && (owner == nil || len(member.dir) > len(owner.dir)) {
			owner, within = member, rest
		}
	}
	return owner, within
}

// withInlined returns an incident's frames and then the other code that becomes
// part of its node's SQL: ephemeral models and macros. dbt's stack can lack the
// innermost macros, and DuckDB's errors have none.
func (b *build) withInlined(in incident) []excerpt {
	excerpts := slices.Clone(in.frames)
	if in.node == nil {
		return excerpts
	}
	ephemeral := filter(b.manifest.Lineage(in.node), func(n *dbtrun.Node) bool { return n == in.node || n.Materialized == "ephemeral" })
	for _, node := range b.manifest.Calls(ephemeral...)[1:] {
		if e, ok := b.excerptOfNode(node); ok {
			excerpts = append(excerpts, e)
		}
	}
	return excerpts
}
