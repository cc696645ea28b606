package hub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/github"
)

// An Index is hubcap's hub.json, or its exclusions.json: owners with their repositories.
// It is edited as text, because the file is neither sorted nor evenly formatted.
type Index struct {
	text   string
	owners []owner
}

// An item is a member of an object or a list, with its place in the text.
type item struct {
	name       string
	start, end int
}

type owner struct {
	item
	repos []item
}

// ParseIndex reads an index.
func ParseIndex(data []byte) (*Index, error) {
	if err := json.Unmarshal(data, new(map[string][]string)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return nil, errShape
	}
	x := &Index{text: string(data)}
	decoder := json.NewDecoder(bytes.NewReader(data))
	next := func() (json.Token, item) {
		start := len(x.text) - len(strings.TrimLeft(x.text[decoder.InputOffset():], space+",:"))
		token, _ := decoder.Token() // The syntax is known to be sound.
		name, _ := token.(string)
		return token, item{name, start, int(decoder.InputOffset())}
	}
	if token, _ := next(); token != json.Delim('{') {
		return nil, errShape
	}
	for decoder.More() {
		_, key := next()
		if token, _ := next(); token != json.Delim('[') {
			return nil, errShape
		}
		o := owner{item: key}
		for decoder.More() {
			token, repo := next()
			if token == nil {
				return nil, errShape
			}
			o.repos = append(o.repos, repo)
		}
		_, bracket := next()
		o.end = bracket.end
		x.owners = append(x.owners, o)
	}
	return x, nil
}

const space = " \t\r\n"

var errShape = errors.New("it is not an object that gives each owner a list of repository names")

// spellings returns the owner's entries in any case, but for those that a repeated key hides.
func (x *Index) spellings(name string) (owners []owner) {
	seen := map[string]bool{}
	for _, o := range slices.Backward(x.owners) {
		if strings.EqualFold(o.name, name) && !seen[o.name] {
			seen[o.name] = true
			owners = append(owners, o)
		}
	}
	return owners
}

// entries returns the owner's repositories as the index spells them.
func (x *Index) entries(owner string) (entries []github.Repo) {
	for _, o := range x.spellings(owner) {
		for _, repo := range o.repos {
			entries = append(entries, github.Repo{Owner: o.name, Name: repo.name})
		}
	}
	return entries
}

// find returns the repository as the index spells it. Like GitHub, it ignores case.
func (x *Index) find(repo github.Repo) (github.Repo, bool) {
	for _, entry := range x.entries(repo.Owner) {
		if strings.EqualFold(entry.Name, repo.Name) {
			return entry, true
		}
	}
	return github.Repo{}, false
}

// With returns the text with the repository in it. It adds the entry and one comma, and changes no other byte.
func (x *Index) With(repo github.Repo) string {
	if _, listed := x.find(repo); listed {
		return x.text
	}
	name := `"` + repo.Name + `"`
	if owners := x.spellings(repo.Owner); len(owners) > 0 {
		return x.insert(owners[0].repos, repo.Name, owners[0].end-1, func(string) string { return name })
	}
	keys := make([]item, len(x.owners))
	for i, o := range x.owners {
		keys[i] = o.item
	}
	return x.insert(keys, repo.Owner, strings.LastIndexByte(x.text, '}'), func(lead string) string {
		if !strings.Contains(lead, "\n") {
			return `"` + repo.Owner + `": [` + name + "]"
		}
		return `"` + repo.Owner + `": [` + lead + strings.TrimLeft(lead, "\r\n") + name + lead + "]"
	})
}

// insert writes an entry after its alphabetical neighbour, and laid out like it. Always adding at
// the end would make any two open pull requests conflict. closing is the place of the items' bracket.
func (x *Index) insert(items []item, name string, closing int, entry func(lead string) string) string {
	if len(items) == 0 {
		return x.text[:closing] + entry("") + x.text[closing:]
	}
	name = strings.ToLower(name)
	neighbour, below, follows := items[0], "", false
	for _, it := range items {
		if other := strings.ToLower(it.name); other < name && other >= below {
			neighbour, below, follows = it, other, true
		}
	}
	lead := x.text[len(strings.TrimRight(x.text[:neighbour.start], space)):neighbour.start]
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		lead = lead[len(strings.TrimSuffix(lead[:i], "\r")):]
	}
	if follows {
		return x.text[:neighbour.end] + "," + lead + entry(lead) + x.text[neighbour.end:]
	}
	return x.text[:neighbour.start] + entry(lead) + "," + lead + x.text[neighbour.start:]
}

// unifiedDiff shows the one stretch of lines in which two versions of the index differ.
func unifiedDiff(before, after string) string {
	const context = 2
	old, edited := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	head, tail := 0, 0
	for head < len(old) && old[head] == edited[head] {
		head++
	}
	for tail < len(old)-head && old[len(old)-1-tail] == edited[len(edited)-1-tail] {
		tail++
	}
	from, rest := max(head-context, 0), max(tail-context, 0)
	var diff strings.Builder
	fmt.Fprintf(&diff, "@@ -%d,%d +%[1]d,%[3]d @@\n", from+1, len(old)-rest-from, len(edited)-rest-from)
	write := func(mark string, lines []string) {
		for _, line := range lines {
			diff.WriteString(mark + strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	write(" ", old[from:head])
	write("-", old[head:len(old)-tail])
	write("+", edited[head:len(edited)-tail])
	write(" ", old[len(old)-tail:len(old)-rest])
	return diff.String()
}
