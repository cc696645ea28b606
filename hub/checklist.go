package hub

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/versions"
)

// A claim is an item of hubcap's checklist that dbtship can vouch for. The others need a person's judgement.
type claim struct {
	// keywords tell the item, since its wording is hubcap's to change.
	keywords []string
	holds    bool
	// remedy is the next step when the item is required and does not hold.
	remedy string
}

func (s *survey) claims() []claim {
	licence := s.details.GetLicense().GetSPDXID()
	claims := []claim{
		{[]string{"using", "in production"}, s.opts.UsedInProduction,
			"if you use the package in production, say so with `--used-in-production` or the input `hub-used-in-production`"},
		{[]string{"licen", "detect"}, licence != "" && licence != "NOASSERTION", "add a licence that GitHub detects"},
		s.tagClaim(),
	}
	if s.opts.Package.FS == nil {
		return claims
	}
	// Files of another package, or that dbt cannot read, prove nothing.
	p, err := project.Read(s.opts.Package)
	if err != nil || p.Name != s.project || len(p.Faults) > 0 {
		return claims
	}
	_, err = versions.ParseRange(p.RequireDbt...)
	return append(claims,
		claim{keywords: []string{"require-dbt-version", "range"}, holds: len(p.RequireDbt) > 0 && err == nil},
		claim{keywords: []string{"dependencies", "hub", "git install"}, holds: all(p.Dependencies, func(d project.Dependency) bool { return d.Hub != "" })},
		claim{keywords: []string{"dependencies", "not pinned", "patch"}, holds: all(p.Dependencies, allowsPatches)},
		claim{keywords: []string{"variables", "location of source"}, holds: len(p.Sources) > 0 && all(p.Sources, isMovable)},
	)
}

func (s *survey) tagClaim() claim {
	c := claim{keywords: []string{"tags", "regex"}, remedy: "publish a version with `dbtship release`"}
	if odd := slices.IndexFunc(s.tags, func(tag string) bool { return versionOf(tag) == nil }); odd >= 0 {
		c.remedy = fmt.Sprintf("look at the tags, since the Hub ignores those such as `%s`", s.tags[odd])
	} else {
		c.holds = len(s.tags) > 0
	}
	return c
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// allowsPatches says whether the range takes every later patch of a version that it names.
func allowsPatches(d project.Dependency) bool {
	allowed, err := versions.ParseRange(d.Versions...)
	return d.Hub != "" && err == nil && slices.ContainsFunc(d.Versions, func(bound string) bool {
		version, err := semver.NewVersion(strings.TrimLeft(bound, "<>="))
		return err == nil && allowed.Allows(fmt.Sprintf("%d.%d.999999", version.Major(), version.Minor()))
	})
}

func isMovable(source *project.Source) bool {
	schema := source.Group.Get("schema").Text()
	database := source.Group.Get("database").Text()
	readsVar := func(value string) bool { return strings.Contains(value, "{{") && strings.Contains(value, "var(") }
	return readsVar(schema) && (database == "" || readsVar(database))
}

const emptyBox, tickedBox = "- [ ]", "- [x]"

// tick ticks the boxes whose claims hold, and returns what is to be done about the required ones that stay empty.
func tick(text string, claims []claim) (ticked string, remedies []string) {
	lines := strings.Split(text, "\n")
	remedyAt := map[int]string{}
	for _, c := range claims {
		var matches []int
		for i, line := range lines {
			line = strings.ToLower(strings.TrimSpace(line))
			if strings.HasPrefix(line, "- [") && all(c.keywords, func(word string) bool { return strings.Contains(line, word) }) {
				matches = append(matches, i)
			}
		}
		if len(matches) != 1 {
			continue
		}
		if remedyAt[matches[0]] = c.remedy; c.holds {
			lines[matches[0]] = strings.Replace(lines[matches[0]], emptyBox, tickedBox, 1)
		}
	}
	for i, line := range lines {
		item, empty := strings.CutPrefix(strings.TrimSpace(line), emptyBox)
		if !empty || !strings.Contains(strings.ToLower(item), "(required)") {
			continue
		}
		if remedyAt[i] == "" {
			remedyAt[i] = fmt.Sprintf("see to %.100q", strings.TrimSpace(item))
		}
		remedies = append(remedies, remedyAt[i])
	}
	return strings.Join(lines, "\n"), remedies
}

// describe fills the template's prompts: the one in italics under its first heading, and the one for the link.
func (s *survey) describe(template string) string {
	about := "This adds the package " + markdown.Code(s.project) + "."
	if description := s.details.GetDescription(); description != "" {
		about += " " + markdown.Message(description)
	}
	link := s.details.GetHTMLURL()
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(template, "\r\n", "\n")), "\n")
	headings := 0
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "#"):
			headings++
		case headings == 1 && about != "" && strings.HasPrefix(line, "_") && strings.HasSuffix(line, "_"):
			lines[i], about = about, ""
		case link != "" && strings.HasSuffix(line, ":") && strings.Contains(strings.ToLower(line), "repository"):
			lines[i], link = line+" "+link, ""
		}
	}
	const note = "_Prepared with dbtship, which ticks only what it has verified or the maintainer has stated. An empty box may still be true._"
	parts := []string{about, link, strings.Join(lines, "\n"), note}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}
