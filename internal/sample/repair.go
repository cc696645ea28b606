package sample

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
)

const (
	// maxTrials bounds the changes that are tried in all, maxPerQuery those for one query, and maxRetypes those for one error.
	maxTrials   = 200
	maxPerQuery = 50
	maxRetypes  = 14
)

// A Database is where queries are tried.
type Database interface {
	// Load creates or replaces a source's table.
	Load(Table) error
	// Scratch returns the SQL name under which a table of this name may be created.
	Scratch(name string) string
	// Run runs statements that hold the SQL of the named query, and returns the last one's error message or "".
	Run(query string, statements ...string) (string, error)
	// Explain returns the column that a message says is missing, or whether another type might mend it.
	Explain(message string) (missingColumn string, mistyped bool)
}

// A repair searches for the changes that make a query pass, and keeps none unless it does.
type repair struct {
	*study
	db Database
	// budget is the number of trials left, and floor what the present query must leave of them.
	budget, floor int
	loaded        map[string][]Column
	// errors holds the message of each query that fails by itself, and passed those that ran.
	errors map[*query]string
	passed map[*query]bool
}

func (r *repair) run() error {
	r.loaded = map[string][]Column{}
	var err error
	if r.errors, r.passed, err = r.try(r.queries); err != nil {
		return err
	}
	for _, q := range r.queries {
		if r.floor = max(r.budget-maxPerQuery, 0); r.errors[q] != "" {
			if _, err := r.mend(q, r.errors[q]); err != nil {
				return err
			}
		}
	}
	return nil
}

// A change alters the design and returns the way back.
type change func() (undo func())

// mend follows a change for as long as it leads to another error.
func (r *repair) mend(q *query, message string) (mended bool, err error) {
	var changes []change
	switch missing, mistyped := r.db.Explain(message); {
	case missing != "":
		changes = r.additions(q, missing)
	case mistyped:
		changes = r.retypings(q, message)
	}
	for _, apply := range changes {
		if r.budget <= r.floor {
			break
		}
		r.budget--
		undo := apply()
		errors, passed, err := r.try(append(slices.Clone(q.upstream), q))
		switch {
		case err != nil:
		case passed[q]:
			mended, err = r.harmless()
		case errors[q] != "" && gist(errors[q]) != gist(message):
			mended, err = r.mend(q, errors[q])
		}
		if mended || err != nil {
			return mended, err
		}
		undo()
	}
	return false, nil
}

// harmless runs every query, and reports whether all that passed still do.
func (r *repair) harmless() (bool, error) {
	errors, passed, err := r.try(r.queries)
	for q := range r.passed {
		if !passed[q] {
			return false, err
		}
	}
	r.errors, r.passed = errors, passed
	return err == nil, err
}

// gist is what and where an error is, without the types that it met there.
func gist(message string) string {
	headline, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	words := slices.DeleteFunc(wordsIn(headline), func(word string) bool { return TypeOf(word) != "" })
	return strings.Join(words, " ") + regexp.MustCompile(`LINE \d+`).FindString(message)
}

// wordsIn leaves out numbers, and the words that only complete a type's name.
func wordsIn(text string) []string {
	return slices.DeleteFunc(regexp.MustCompile(`[a-z_]\w*`).FindAllString(strings.ToLower(text), -1), func(word string) bool {
		return among(word, "with without zone precision")
	})
}

// additions offers a missing column to each source that could hold it.
func (r *repair) additions(q *query, name string) []change {
	holders := q.sources
	if q.trace != nil {
		i := slices.IndexFunc(q.trace.Unknowns, func(u sqlcols.Unknown) bool { return strings.EqualFold(u.Name, name) })
		if i < 0 {
			return nil
		}
		holders, name = r.holders(q.trace.Unknowns[i]), q.spelling(q.trace.Unknowns[i])
	}
	var changes []change
	for _, src := range holders {
		if src.mayHave(name) && !src.has(name) {
			changes = append(changes, func() func() {
				q.touched = append(q.touched, src.add(Column{Name: name}))
				return func() {
					delete(src.byName, strings.ToLower(name))
					src.columns, q.touched = src.columns[:len(src.columns)-1], q.touched[:len(q.touched)-1]
				}
			})
		}
	}
	return changes
}

// retypings offers other types to the guessed columns of a query: first to those that the error quotes, and first the types that it names.
func (r *repair) retypings(q *query, message string) []change {
	words := wordsIn(regexp.MustCompile(`(?s)Candidate functions:.*?(LINE \d|$)`).ReplaceAllString(message, "$1"))
	named := func(kind Type) bool {
		return slices.ContainsFunc(words, func(word string) bool { return TypeOf(word) == kind })
	}
	type option struct {
		*column
		kind Type
		rank int
	}
	var options []option
	seen := map[*group]bool{}
	for _, c := range r.suspects(q) {
		if seen[c.sameType] || slices.ContainsFunc(c.sameType.members, func(m *column) bool { return m.stored.weight >= byTrial || m.structured }) {
			continue
		}
		seen[c.sameType] = true
		quoted := slices.ContainsFunc(q.namesOf(r.study, c), func(name string) bool { return slices.Contains(words, name) })
		for _, kind := range []Type{Bigint, Text, Timestamp, Boolean, Date, Decimal, JSON} {
			if kind != c.kind() {
				options = append(options, option{c, kind, points(quoted, 4) + points(named(c.kind()), 2) + points(named(kind), 1)})
			}
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(b.rank, a.rank) })
	var changes []change
	for _, o := range options[:min(len(options), maxRetypes)] {
		changes = append(changes, func() func() {
			before := o.stored
			o.stored = guess{o.kind, byTrial}
			return func() { o.stored = before }
		})
	}
	return changes
}

func points(earned bool, n int) int {
	if earned {
		return n
	}
	return 0
}

// suspects are the columns whose type a query may depend on.
func (r *repair) suspects(q *query) []*column {
	suspects := slices.Clone(q.touched)
	for _, src := range q.sources {
		if q.trace == nil {
			suspects = append(suspects, src.columns...)
		}
	}
	return suspects
}

// namesOf returns the names under which a query reads a column.
func (q *query) namesOf(s *study, c *column) []string {
	names := []string{strings.ToLower(c.name)}
	if q.trace != nil {
		for _, use := range q.trace.Uses {
			if s.origins[use.Expr].column == c {
				names = append(names, q.trace.Tokens[use.End-1].Text)
			}
		}
	}
	return names
}

// try runs queries into scratch tables, which reads every value and leaves the models' own names free.
func (r *repair) try(queries []*query) (errors map[*query]string, passed map[*query]bool, err error) {
	for _, table := range r.tables() {
		if before, loaded := r.loaded[table.Name]; !loaded || !reflect.DeepEqual(before, table.Columns) {
			if err := r.db.Load(table); err != nil {
				return nil, nil, err
			}
			r.loaded[table.Name] = table.Columns
		}
	}
	errors, passed = map[*query]string{}, map[*query]bool{}
	var renames, drops []string
	for i, q := range queries {
		if q.SQL == "" || slices.ContainsFunc(q.upstream, func(above *query) bool { return above.Relation != "" && !passed[above] }) {
			continue
		}
		name := r.db.Scratch(fmt.Sprint("dbtship_trial_", i))
		message, err := r.db.Run(q.Name, "create table "+name+" as ("+strings.NewReplacer(renames...).Replace(q.SQL)+"\n)")
		switch {
		case err != nil:
			return nil, nil, err
		case message != "":
			errors[q] = message
			continue
		case q.Relation != "":
			renames = append(renames, q.Relation, name)
		}
		passed[q], drops = true, append(drops, "drop table "+name)
	}
	_, err = r.db.Run("", drops...)
	return errors, passed, err
}
