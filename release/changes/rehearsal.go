package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

// These run after the rules that read the files, and report only what those did not explain.
var rehearsalRules = []Rule{
	{
		ID: "upgrade-failed", Level: report.Breaking,
		Summary: "Built over the last release's tables, a model failed or lacked a column that a fresh build gives it. Only `check` can find this.",
		Why:     "Consumers have those tables, so their next run goes the same way until they rebuild.",
		check: func(c *comparison, f *findings) {
			for _, b := range c.head.Breaks {
				if b.Kind != surface.FailedConsumer && !f.explainsUpgrade(b) {
					f.broke(b, upgradeChange(c, b))
				}
			}
		},
	},
	{
		ID: "old-consumer-failed", Level: report.Breaking,
		Summary: "The last release's test project worked with that release and has an error with the new code. Only `check` can find this.",
		Why:     "A consumer's project or source tables that are like the test project's stop building.",
		check: func(c *comparison, f *findings) {
			for _, b := range c.head.Breaks {
				if b.Kind == surface.FailedConsumer && !f.explainsFailure(b) && !f.usesPrivate(b) {
					f.broke(b, consumerChange(c, b))
				}
			}
		},
	},
}

func (f *findings) broke(b surface.Break, change report.Change) {
	change.Place, change.InBase = b.Place, b.InBase
	if b.Doubt == "" {
		f.change(change)
	} else {
		f.undecided(change.Subject, b.Place, "%s That is no proof, because %s.", change.Message, b.Doubt)
	}
}

func upgradeChange(c *comparison, b surface.Break) report.Change {
	change := report.Change{Subject: b.Node, Model: b.Node, Message: fmt.Sprintf("`%s` cannot be built over the last release's table: %s", b.Node, b.Error)}
	if b.Kind == surface.StaleTable {
		change.Subject += "." + b.Column
		change.Message = fmt.Sprintf("Column `%s` of `%s` never reaches the table that the last release built.", b.Column, b.Node)
	}
	if model := c.head.Models[b.Node]; model != nil && model.Kind == project.Snapshot {
		change.Upgrade = fmt.Sprintf("Back up the snapshot `%s`, then migrate or drop it.", b.Node)
		return change
	}
	return withFullRefresh(change)
}

func consumerChange(c *comparison, b surface.Break) report.Change {
	change := report.Change{
		Subject: cmp.Or(b.Node, c.head.Name.Text), Message: "The last release's test project no longer installs or parses: " + b.Error,
		Upgrade: "Install the new version and run `dbt parse` before you deploy it, and mend what dbt reports.",
	}
	if b.Node != "" {
		change.Message = fmt.Sprintf("`%s` fails in the last release's test project: %s", b.Node, b.Error)
		change.Upgrade = "Check that your models and tests do not use the package as `" + b.Node + "` did."
	}
	if c.head.Models[b.Node] != nil {
		change.Model, change.Upgrade = b.Node, fmt.Sprintf("Check that your source tables and vars give `%s` all that it now needs.", b.Node)
	}
	return change
}

// explainsUpgrade reports whether consumers are already told to rebuild or migrate the table.
func (f *findings) explainsUpgrade(b surface.Break) bool {
	return slices.ContainsFunc(f.Changes, func(change report.Change) bool {
		// Each lost column is a change of its own.
		if b.Kind == surface.StaleTable && change.Rule == f.rule {
			return false
		}
		return change.Model == b.Node && (change.FullRefresh || change.Rule == "snapshot-config-changed")
	})
}

// explainsFailure reports whether a breaking change accounts for an error. One that still raises the bump need
// only lie upstream. One that the configuration excuses must be named in the error, lest it excuse another break too.
func (f *findings) explainsFailure(b surface.Break) bool {
	breaking := map[string]bool{}
	for _, group := range [][]Rule{packageRules, dependencyRules, sourceRules, modelRules, columnRules, macroRules, varRules, definitionRules} {
		for _, rule := range group {
			breaking[rule.ID] = rule.Level == report.Breaking
		}
	}
	return slices.ContainsFunc(f.Changes, func(change report.Change) bool {
		name := change.Subject[strings.LastIndexAny(change.Subject, "./:")+1:]
		if !breaking[change.Rule] || mentions(b.Error, name) {
			return breaking[change.Rule]
		}
		return change.Level == report.Breaking && change.Accepted == "" && (b.Node == "" || slices.ContainsFunc(b.Upstream, func(used string) bool {
			v := f.head.Vars[change.Subject]
			return used == change.Model || strings.HasPrefix(change.Subject+".", used+".") || v != nil && v.ReadBy[used]
		}))
	})
}

// usesPrivate reports whether the test project relied on something that consumers must not.
func (f *findings) usesPrivate(b surface.Break) bool {
	private := func(name string) bool {
		model, macro := f.base.Models[name], f.base.Macros[name]
		return model != nil && model.Hidden || macro != nil && strings.HasPrefix(name, "_") || f.settings.IsPrivate(name)
	}
	named := slices.Concat(sortedKeys(f.base.Models), sortedKeys(f.base.Macros))
	return slices.ContainsFunc(b.Uses, private) ||
		f.head.Models[b.Node] == nil && slices.ContainsFunc(named, func(name string) bool { return private(name) && mentions(b.Error, name) })
}

// mentions reports whether an error quotes a name, alone or after the prefix that dbt gives macros.
func mentions(message, name string) bool {
	words := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool {
		return !strings.ContainsRune("_'\"`", r) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.ContainsFunc(words, func(word string) bool {
		bare := strings.Trim(word, "'\"`")
		return bare != word && strings.TrimPrefix(bare, "dbt_macro__") == strings.ToLower(name)
	})
}
