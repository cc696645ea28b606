package report

// Verdict is the outcome of one consumer run.
type Verdict string

const (
	// Passed means that the package did real work in the consumer and nothing failed.
	Passed Verdict = "passed"
	// Broken means that the package itself is at fault.
	Broken Verdict = "broken"
	// NeedsConfig means that the consumer must supply something first, such as a var.
	NeedsConfig Verdict = "needs-config"
	// CannotJudge means that the run proves nothing either way.
	CannotJudge Verdict = "cannot-judge"
)

// A Run is one build of the package in a generated consumer project.
type Run struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Summary says in a sentence why the run has its verdict.
	Summary string `json:"summary"`
	// Shims lists what dbtship supplied or changed to make the run possible.
	Shims []string `json:"shims"`

	// ModelsBuilt includes the empty ones.
	ModelsBuilt   int `json:"models_built"`
	ModelsEmpty   int `json:"models_empty"`
	ModelsFailed  int `json:"models_failed"`
	ModelsSkipped int `json:"models_skipped"`
	// ModelsCompiled is set by a run that compiles and does not build.
	ModelsCompiled int `json:"models_compiled,omitempty"`
	SeedsLoaded    int `json:"seeds_loaded"`
	SeedsFailed    int `json:"seeds_failed"`
	TestsPassed    int `json:"tests_passed"`
	TestsWarned    int `json:"tests_warned"`
	TestsFailed    int `json:"tests_failed"`

	EmptyModels []string  `json:"empty_models,omitempty"`
	Failures    []Failure `json:"failures,omitempty"`
	DbtVersion  string    `json:"dbt_version,omitempty"`
	Seconds     float64   `json:"seconds"`
}

// A Failure is one thing that went wrong in a run, at the package's own file and line.
type Failure struct {
	// Node is the model, seed or test that failed; it is empty when installing or parsing failed.
	Node    string `json:"node"`
	Message string `json:"message"`
	Place
}
