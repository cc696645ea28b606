package sample

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
)

// A study follows the sources' columns through the queries.
type study struct {
	Input
	sources []*source
	queries []*query
	// sourceNamed and queryNamed are keyed by Name, and names gives the Name of a relation's key.
	sourceNamed map[string]*source
	queryNamed  map[string]*query
	names       map[string]string
	// origins gives the source column behind a traced column.
	origins map[uint64]subject
	unmet   map[string][]string
	// recent is set when a filter compares with the clock.
	recent bool
}

type query struct {
	Query
	// sources are all that it reads, directly or not, and upstream the queries between.
	sources  []*source
	upstream []*query
	// text is the SQL as it will be once the tables exist, as far as that is known.
	text string
	// unsettled is set when it or a query upstream introspects.
	unsettled, stubbed bool
	trace              *sqlcols.Trace
	output             *sqlcols.Relation
	// touched are the source columns that its expressions use.
	touched []*column
}

func newStudy(in Input) *study {
	s := &study{
		Input: in, sourceNamed: map[string]*source{}, queryNamed: map[string]*query{}, names: map[string]string{},
		origins: map[uint64]subject{}, unmet: map[string][]string{},
	}
	for _, given := range in.Sources {
		src := &source{Source: given, byName: map[string]*column{}}
		s.sources, s.sourceNamed[given.Name], s.names[relationKey(given.Relation)] = append(s.sources, src), src, given.Name
	}
	for _, given := range in.Queries {
		s.addQuery(given)
	}
	s.addDeclared()
	for _, q := range s.queries {
		s.readStubs(q)
	}
	s.dropUntyped()
	// A name that several tables could hold is placed last, when certain reads may have settled it.
	s.followAll(func(q *query) { s.place(q, false) })
	s.followAll(func(q *query) { s.place(q, true) })
	s.followAll(s.observe)
	s.applyTests()
	return s
}

// relationKey is a relation's name as sqlcols gives it.
func relationKey(relation string) string {
	return strings.ToLower(strings.NewReplacer(`"`, "", "`", "").Replace(relation))
}

func (s *study) addQuery(given Query) {
	q := &query{Query: given, text: given.SQL, unsettled: given.Introspects}
	seen := map[string]bool{}
	for _, name := range given.Parents {
		sources, upstream := []*source{s.sourceNamed[name]}, []*query(nil)
		if parent := s.queryNamed[name]; parent != nil {
			sources, upstream = parent.sources, append(slices.Clone(parent.upstream), parent)
			q.unsettled = q.unsettled || parent.unsettled
		}
		for _, src := range sources {
			if src != nil && !seen[src.Name] {
				seen[src.Name], q.sources = true, append(q.sources, src)
			}
		}
		for _, above := range upstream {
			if !seen[above.Name] {
				seen[above.Name], q.upstream = true, append(q.upstream, above)
			}
		}
	}
	s.queries, s.queryNamed[q.Name], s.names[relationKey(q.Relation)] = append(s.queries, q), q, q.Name
}

// followAll traces each query in turn, and visits those that can be read.
func (s *study) followAll(visit func(*query)) {
	for _, q := range s.queries {
		q.output = &sqlcols.Relation{}
		for _, dialect := range []string{s.Adapter, ""} {
			if q.trace, _ = sqlcols.Follow(q.text, dialect, s.lookup); q.trace != nil {
				*q.output = q.trace.Relation
				visit(q)
				break
			}
		}
		if q.trace != nil && (!q.Introspects || q.stubbed) {
			continue
		}
		// It may turn out to pass on any column of its parents.
		for _, name := range q.Parents {
			if parent := s.relation(name); parent != nil {
				q.output.Gaps = slices.Concat(q.output.Gaps, parent.Gaps)
				q.output.Columns = slices.Concat(q.output.Columns, slices.DeleteFunc(slices.Clone(parent.Columns), func(c sqlcols.Column) bool {
					return slices.ContainsFunc(q.output.Columns, func(own sqlcols.Column) bool { return own.Name == c.Name })
				}))
			}
		}
	}
}

func (s *study) lookup(table string) *sqlcols.Relation { return s.relation(s.names[table]) }

func (s *study) relation(name string) *sqlcols.Relation {
	if q := s.queryNamed[name]; q != nil {
		return q.output
	}
	src := s.sourceNamed[name]
	if src == nil {
		return nil
	}
	relation := &sqlcols.Relation{}
	if !src.Exists {
		relation.Gaps = []sqlcols.Gap{sqlcols.StarOf(name)}
	}
	for _, c := range src.columns {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(name + "\x00" + c.name))
		s.origins[hash.Sum64()] = subject{column: c}
		relation.Columns = append(relation.Columns, sqlcols.Column{Name: strings.ToLower(c.name), Expr: hash.Sum64()})
	}
	return relation
}

// holders returns the sources that could supply a name, the likeliest first.
func (s *study) holders(unknown sqlcols.Unknown) []*source {
	var holders []*source
	for _, table := range unknown.Tables {
		if src := s.sourceNamed[table]; src != nil && src.mayHave(unknown.Name) && !slices.Contains(holders, src) {
			holders = append(holders, src)
		}
	}
	named := func(src *source) bool {
		table := strings.TrimSuffix(src.Name[strings.LastIndex(src.Name, ".")+1:], "s")
		return strings.HasPrefix(unknown.Name, table+"_")
	}
	if i := slices.IndexFunc(holders, named); i > 0 {
		holders[0], holders[i] = holders[i], holders[0]
	}
	return holders
}

// place gives the sources the columns that a query reads.
func (s *study) place(q *query, guessing bool) {
	for _, unknown := range q.trace.Unknowns {
		holders := s.holders(unknown)
		settled := slices.ContainsFunc(holders, func(src *source) bool { return src.has(unknown.Name) })
		if !unknown.Doubtful && !settled && (len(holders) == 1 || guessing && len(holders) > 1) {
			holders[0].add(Column{Name: q.spelling(unknown)})
		}
	}
}

// spelling keeps the case of a quoted name, which matters on Postgres.
func (q *query) spelling(unknown sqlcols.Unknown) string {
	if token := q.trace.Tokens[unknown.Last]; token.Quoted && token.Text == unknown.Name {
		return asWritten(q.text, token).Text
	}
	return unknown.Name
}

// asWritten returns a name with the case that it has in the SQL.
func asWritten(sql string, token sqlcols.Token) sqlcols.Token {
	written := sql[token.Offset:]
	if token.Quoted {
		written = written[1:]
	}
	if len(written) >= len(token.Text) && strings.EqualFold(written[:len(token.Text)], token.Text) {
		token.Text = written[:len(token.Text)]
	}
	return token
}

// noteUnmet records the names that only tables with certain columns could have held.
func (s *study) noteUnmet(q *query) {
	for _, unknown := range q.trace.Unknowns {
		undescribed := slices.ContainsFunc(unknown.Tables, func(table string) bool { return s.sourceNamed[table] == nil })
		if !q.unsettled && !unknown.Doubtful && !undescribed && len(s.holders(unknown)) == 0 {
			s.unmet[q.Name] = append(s.unmet[q.Name], unknown.Name)
		}
	}
}

func (s *study) starred() map[string]bool {
	starred := map[string]bool{}
	for _, q := range s.queries {
		starred[q.Name] = slices.ContainsFunc(q.output.Gaps, func(gap sqlcols.Gap) bool {
			return s.sourceNamed[gap.Table] != nil && s.sourceNamed[gap.Table].Lacks == nil
		})
	}
	return starred
}
