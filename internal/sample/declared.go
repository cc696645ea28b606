package sample

import (
	"regexp"
	"slices"
	"strings"
)

func (s *study) addDeclared() {
	for _, src := range s.sources {
		for _, c := range src.Columns {
			src.add(c)
		}
	}
	for _, test := range s.Tests {
		for _, end := range [][2]string{{test.On, test.Column}, {test.To, test.Field}} {
			if src := s.sourceNamed[end[0]]; src != nil && isName(end[1]) && src.mayHave(end[1]) {
				src.add(Column{Name: strings.ToLower(end[1])})
			}
		}
	}
}

func isName(text string) bool {
	return text != "" && !strings.ContainsAny(text, " (|'\",.:+-*")
}

// readStubs takes columns and types from the typed nulls that a package puts in
// the place of missing columns. With those types, its SQL binds as it does with no table.
func (s *study) readStubs(q *query) {
	if !q.Introspects || len(q.sources) != 1 || q.sources[0].Exists {
		return
	}
	src := q.sources[0]
	typedNull := regexp.MustCompile(`(?i)\bcast\(\s*null\s+as\s+([\w\s]+(?:\([\d,\s]*\))?)\s*\)\s*as\s+("[^"]+"|\w+)`)
	q.text = typedNull.ReplaceAllStringFunc(q.text, func(item string) string {
		match := typedNull.FindStringSubmatch(item)
		name, kind := strings.Trim(match[2], `"`), TypeOf(match[1])
		if name == match[2] {
			name = strings.ToLower(name)
		}
		// dbt's own macros add columns with this prefix, which would then be there twice.
		if kind == "" || strings.HasPrefix(name, "_dbt_") || !src.mayHave(name) {
			return item
		}
		src.add(Column{Name: name}).stored.offer(kind, stated)
		src.stubbed, q.stubbed = true, true
		return match[2]
	})
	// The whole model is a stub.
	if len(q.upstream) == 0 && q.SQL != "" && !strings.Contains(q.SQL, src.Relation) {
		q.text = "select * from " + src.Relation
	}
}

// dropUntyped leaves to a package's stubs the columns that could only get a guessed type.
func (s *study) dropUntyped() {
	for _, src := range s.sources {
		src.columns = slices.DeleteFunc(src.columns, func(c *column) bool {
			tested := slices.ContainsFunc(s.Tests, func(t Test) bool { return t.On == src.Name && strings.EqualFold(t.Column, c.name) })
			if src.stubbed && c.stored.weight != stated && !tested {
				delete(src.byName, strings.ToLower(c.name))
			}
			return !src.has(c.name)
		})
	}
}

// columnAt returns the source column behind a column of a source or a query.
func (s *study) columnAt(name, columnName string) subject {
	if relation := s.relation(name); relation != nil {
		for _, c := range relation.Columns {
			if strings.EqualFold(c.Name, strings.Trim(columnName, `"`)) {
				return s.origins[c.Expr]
			}
		}
	}
	return subject{}
}

func (s *study) applyTests() {
	for _, test := range s.Tests {
		tested := s.columnAt(test.On, test.Column)
		if tested.column == nil {
			continue
		}
		switch test.Name {
		case "unique":
			tested.unique = true
		case "not_null":
			tested.notNull = true
		case "accepted_values":
			tested.allow(test.Values)
		case "relationships":
			if parent := s.columnAt(test.To, test.Field); parent.column != nil {
				tested.join(parent)
			}
		}
	}
}
