package consumer

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/sample"
)

// A sampler gives the head and the baseline the same made-up tables: the union
// of what each needs. Each version is studied once, by the first build that asks.
type sampler struct {
	head, base *project.Project
	// vars are those of the runs in which the two versions meet.
	vars map[string]any
	// studyApart designs a plan's tables in a dbt of its own.
	studyApart func(plan) sample.Design

	mutex   sync.Mutex
	designs map[designKey]func() (sample.Design, error)
}

type designKey struct {
	pkg, fixtures *project.Project
	vars          string
}

func (t *tester) newSampler(ctx context.Context, head, base *project.Project) *sampler {
	studyApart := func(p plan) sample.Design {
		b := &build{plan: p, dbtVersion: p.dbt.Version, results: map[string]dbtrun.Result{}, invented: invention{designOnly: true}}
		// A version that cannot be studied cannot be built either, and its own run says why.
		_ = t.withSession(ctx, p, func(dbt *dbtrun.Session) error { return t.runIn(ctx, dbt, b) })
		return b.invented.design
	}
	return &sampler{head: head, base: base, vars: t.Vars, studyApart: studyApart, designs: map[designKey]func() (sample.Design, error){}}
}

// once returns a plan's own design. Only a build that is making it is ever waited for.
func (s *sampler) once(p plan, design func() (sample.Design, error)) (sample.Design, error) {
	key := designKey{p.pkg, p.fixtures, fmt.Sprint(p.vars)}
	mine := make(chan struct{})
	var made sample.Design
	var err error
	s.mutex.Lock()
	earlier := s.designs[key]
	if earlier == nil {
		s.designs[key] = func() (sample.Design, error) { <-mine; return made, err }
	}
	s.mutex.Unlock()
	if earlier != nil {
		return earlier()
	}
	defer close(mine)
	made, err = design()
	return made, err
}

// designFor returns the tables for a build, with the columns that the other version needs of them.
func (s *sampler) designFor(b *build, dbt *dbtrun.Session) (sample.Design, error) {
	design, err := s.once(b.plan, func() (sample.Design, error) { return b.design(dbt) })
	meet := len(b.vars)+len(s.vars) == 0 || reflect.DeepEqual(b.vars, s.vars)
	if err != nil || len(design.Tables) == 0 || s.base == nil || !meet {
		return design, err
	}
	other := b.plan
	other.pkg, other.then, other.focus, other.lowest = s.base, nil, nil, false
	if b.pkg == s.base {
		other.pkg = s.head
	}
	other.name = "sources of " + other.pkg.Tree.Label
	theirs, _ := s.once(other, func() (sample.Design, error) { return s.studyApart(other), nil })
	if b.pkg == s.base {
		design.Tables = sample.Union(theirs.Tables, design.Tables)
	} else {
		design.Tables = sample.Union(design.Tables, theirs.Tables)
	}
	return design, nil
}

// A trialDatabase lets sample try its tables in a build's session.
type trialDatabase struct {
	dbt      *dbtrun.Session
	manifest *dbtrun.Manifest
	sources  map[string]*dbtrun.Node
	// beside is a made-up table's SQL name. Its schema is the run's own.
	beside string
}

// Load ignores a refusal, which the queries on that table then repeat.
func (d trialDatabase) Load(table sample.Table) error {
	_, err := load(d.dbt, d.sources[table.Name], table)
	return err
}

func (d trialDatabase) Scratch(name string) string {
	return pattern(`("[^"]*"|[^."]*)$`).ReplaceAllLiteralString(d.beside, `"`+name+`"`)
}

func (d trialDatabase) Run(query string, statements ...string) (message string, err error) {
	var answers []dbtrun.Answer
	if node := d.manifest.Node(strings.TrimSuffix(query, laterRun)); node != nil {
		answers, err = d.dbt.QueryAs(node, statements...)
	} else {
		answers, err = d.dbt.Query(statements...)
	}
	for _, answer := range answers {
		message = answer.Error
	}
	return message, err
}

func (trialDatabase) Explain(message string) (missingColumn string, mistyped bool) {
	if column := missingColumnName(message); column != "" && !isForeignKeyword(column) {
		return column, false
	}
	return "", pattern(`(?i)No function matches|best candidate|Cannot (compare|mix)|Conversion Error|type for cast|Invalid Input|` +
		`(operator|function .*) does not exist|cannot be matched|must be type|cannot cast|is not unique`).MatchString(message)
}
