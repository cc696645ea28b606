// Package digest arranges a report's changes for a reader, so that the release
// notes and the reports tell them in the same way. In its sentences, as in a
// change's message, names stand between backticks.
package digest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// DataTestRule reports a new data test, which is an addition that may fail on a consumer's data.
const DataTestRule = "data-test-added"

// A Digest holds each change above the level none in exactly one list.
type Digest struct {
	Breaking, Accepted, Features, DataTests, Fixes []Entry
	// Refresh names the models that need --full-refresh, in order.
	Refresh []string
	// seeds holds those of them that `dbt run` does not build.
	seeds []string
}

// Of sorts changes into a Digest and keeps their order.
func Of(changes []report.Change) Digest {
	var d Digest
	lists := map[*[]Entry][]report.Change{}
	for _, change := range changes {
		if list := d.listFor(change); list != nil {
			lists[list] = append(lists[list], change)
		}
		if change.FullRefresh && change.Model != "" {
			d.Refresh = append(d.Refresh, change.Model)
			if change.ModelKind == "seed" {
				d.seeds = append(d.seeds, change.Model)
			}
		}
	}
	for list, members := range lists {
		*list = group(members)
	}
	slices.Sort(d.Refresh)
	d.Refresh = slices.Compact(d.Refresh)
	return d
}

func (d *Digest) listFor(change report.Change) *[]Entry {
	switch {
	case change.Accepted != "":
		return &d.Accepted
	case change.Level == report.Breaking:
		return &d.Breaking
	case change.Level == report.None:
		return nil
	case change.Rule == DataTestRule:
		return &d.DataTests
	case change.Level == report.Feature:
		return &d.Features
	default:
		return &d.Fixes
	}
}

// Size is the number of changes in all the lists.
func (d Digest) Size() int {
	return Size(d.Breaking) + Size(d.Accepted) + Size(d.Features) + Size(d.DataTests) + Size(d.Fixes)
}

// Tally counts the changes, as in "5 changes, 2 breaking".
func (d Digest) Tally() string {
	total := d.Size()
	if total == 0 {
		return "No changes found in the package's interface"
	}
	tally := Count(total, "change")
	if len(d.Breaking) > 0 {
		tally += fmt.Sprintf(", %d breaking", Size(d.Breaking))
	}
	if len(d.Accepted) > 0 {
		tally += fmt.Sprintf(", %d accepted", Size(d.Accepted))
	}
	return tally
}

// RefreshCommand is the shell command that rebuilds the Refresh models, or "".
func (d Digest) RefreshCommand() string {
	var seeds, models, commands []string
	for _, name := range d.Refresh {
		if slices.Contains(d.seeds, name) {
			seeds = append(seeds, selector(name))
		} else {
			models = append(models, selector(name))
		}
	}
	if len(seeds) > 0 {
		commands = append(commands, "dbt seed --full-refresh --select "+strings.Join(seeds, " "))
	}
	if len(models) > 0 {
		commands = append(commands, "dbt run --full-refresh --select "+strings.Join(models, " "))
	}
	return strings.Join(commands, " && ")
}

func selector(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "fqn:" + name // Otherwise dbt reads an option.
	}
	if strings.ContainsFunc(name, needsQuotes) {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return name
}

func needsQuotes(r rune) bool { return !isNamePart(r) && !strings.ContainsRune(".-:", r) }

// Size is the number of changes that entries stand for.
func Size(entries []Entry) int {
	size := len(entries)
	for _, entry := range entries {
		size += len(entry.Others)
	}
	return size
}

// Count writes a number with its noun, as in "1 model" and "2 models".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Sentence ends text with a full stop unless it has an ending.
func Sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}
