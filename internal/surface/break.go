package surface

import "github.com/dbtship/dbtship/internal/report"

// A Break is something that worked with the last release and went wrong with this version, when dbt ran both.
type Break struct {
	Kind BreakKind
	// Node is the key of the model, seed, snapshot or test. It is empty when dbt stopped as a whole.
	Node string
	// Error is what dbt said, and Column is the one that a StaleTable lacks.
	Error, Column string
	report.Place  `yaml:",inline"`
	// InBase is set when Place is in the last release's test project.
	InBase bool
	// Uses names the package's models and macros that a test project's node refers to itself.
	Uses []string
	// Upstream names the models, "source.table"s and macros that the node depends on, and the node.
	Upstream []string
	// Doubt says why the failure may be the test's doing. It is empty for a proof.
	Doubt string
}

// A BreakKind says how a Break was found.
type BreakKind string

const (
	// FailedUpgrade is a node that builds afresh, and not over the last release's tables.
	FailedUpgrade BreakKind = "failed-upgrade"
	// StaleTable is a table that lacks a column after the upgrade, and has it in a fresh build.
	StaleTable BreakKind = "stale-table"
	// FailedConsumer is an error in the last release's test project.
	FailedConsumer BreakKind = "failed-consumer"
)
