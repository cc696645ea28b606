package consumer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

// A cause says whose fault a problem is.
type cause int

const (
	// packageFault would happen on any warehouse and with any data.
	packageFault cause = iota
	// missingConfig is a var or an environment variable that nothing supplied.
	missingConfig
	// missingTable is a table that the run had no fixture for.
	missingTable
	// unsuitableSetup is a dbt or a fixture that this run cannot use.
	unsuitableSetup
	// otherDialect is code for a warehouse that is not DuckDB.
	otherDialect
	// unexplained is decided by the baseline.
	unexplained
)

// A problem is one failure with its cause.
type problem struct {
	report.Failure
	cause cause
	// node is nil when a whole command failed.
	node *dbtrun.Node
	// presumed is set when DuckDB is no excuse, so that only a baseline that fails too clears the package.
	presumed bool
	// invented is set when made-up rows, columns or types could have caused it.
	invented bool
	// vars and envVars are what a missingConfig needs, or else seed.
	vars, envVars []string
	seed          string
}

func newProblem(cause cause, place report.Place, message string) *problem {
	return &problem{cause: cause, Failure: report.Failure{Message: message, Place: place}}
}

// An incident is an error as dbt reported it.
type incident struct {
	message string
	file    dbtrun.File
	// node and sql are set when one node failed.
	node *dbtrun.Node
	sql  string
	// found is set for a test that ran and found rows.
	found bool
	// origin is the innermost code that the error names, and frames all of it, innermost first.
	origin excerpt
	frames []excerpt
	// vars and envVars are those for want of which it happened.
	vars, envVars []string
}

// diagnose turns everything that failed into problems.
func (b *build) diagnose() []*problem {
	var incidents []incident
	for _, stop := range b.stops {
		incidents = append(incidents, incident{message: stop.Message, file: stop.File})
	}
	if b.manifest != nil {
		for _, node := range b.failed() {
			result := b.results[node.ID]
			incidents = append(incidents, incident{
				message: result.Message, file: node.File, node: node, sql: result.SQL, found: result.Status == dbtrun.Fail,
			})
		}
	}

	var problems []*problem
	for _, in := range incidents {
		if in.frames = b.framesOf(in); len(in.frames) > 0 {
			in.origin = in.frames[0]
		}
		in.vars, in.envVars = b.configNeeded(in)
		p := &problem{node: in.node, vars: in.vars, envVars: in.envVars}
		p.Message, p.Place = b.tidy(in.message), b.locate(in)
		if in.node != nil {
			p.Node = in.node.Name
		}
		if len(p.vars)+len(p.envVars) > 0 {
			p.cause, p.Message = missingConfig, needs(p.vars, p.envVars)
		} else if p.seed = b.seedToSupply(in.message); p.seed != "" {
			p.cause, p.Message = missingConfig, "A consumer must supply the seed `"+p.seed+"`, as README.md says."
		} else {
			p.cause = b.causeOf(in)
			p.presumed, p.invented = b.presumed(in), b.inventionMayExplain(in, p.cause)
			if !p.invented {
				p.Message += b.catalogNote(in)
			} else if p.cause == packageFault {
				p.cause = unexplained
			}
		}
		problems = append(problems, p)
	}
	return problems
}

// presumed reports whether DuckDB is no excuse for an incident: the package
// claims to run on it, or the failure is one that every warehouse would show.
func (b *build) presumed(in incident) bool {
	if in.node == nil {
		return b.claimsDuckDB && in.origin.from(b.pkg)
	}
	if b.shimmed(in.node) {
		return false
	}
	lineage := b.manifest.Lineage(in.node)
	code := b.manifest.Calls(lineage...)
	if b.starved(lineage) || !slices.ContainsFunc(code, func(n *dbtrun.Node) bool { return n.Package == b.pkg.Name }) {
		return false
	}
	builtIn := slices.Contains([]string{"unique", "not_null", "accepted_values", "relationships"}, in.node.Test)
	return b.claimsDuckDB || in.found && builtIn && !slices.ContainsFunc(code, b.variesByAdapter)
}

// starved reports whether a lineage lacks some of the data that the maintainers give it.
func (b *build) starved(lineage []*dbtrun.Node) bool {
	return slices.ContainsFunc(lineage, b.unfed)
}

// variesByAdapter leaves out dbt's own macros, which the adapter implements for DuckDB.
func (b *build) variesByAdapter(n *dbtrun.Node) bool {
	return b.member(n.Package) != nil && (asksAdapter(n.Code) || strings.Contains(n.Code, "adapter.dispatch"))
}

func asksAdapter(code string) bool {
	return pattern(`target\.(type|name)\b|target\[.type.\]|adapter\.type\(`).MatchString(code)
}
