package sample

import (
	"slices"
	"strings"
)

// A weight says how far a sign of a column's type is to be trusted.
type weight int

const (
	byDefault weight = iota
	byHint
	byName
	byCast
	byUse
	byTrial
	stated
)

// A guess is the most trusted sign so far.
type guess struct {
	Type
	weight
}

func (g *guess) offer(t Type, w weight) {
	if t != "" && (g.Type == "" || w > g.weight) {
		*g = guess{t, w}
	}
}

// A column is all that is known of a source's column or of a member of a JSON value.
type column struct {
	name   string
	source *source
	// stored is the column's type, and content what a text must be able to become.
	stored, content guess
	unique, notNull bool
	allowed         []string
	// wanted are the values that filters keep, liked those that other conditions look for.
	wanted, liked, unwanted []string
	// after and before are the bounds that filters set.
	after, before         []string
	keptNull, keptNotNull bool
	// layout is how a text must write its dates, if the SQL says so.
	layout string
	// structured is set when fields or element are read as those of a struct or an array, and not of JSON.
	structured           bool
	fields               []*column
	element              *column
	sameType, sameValues *group
}

// A group holds columns that must agree.
type group struct{ members []*column }

func newColumn(of *source, c Column) *column {
	made := &column{name: c.Name, source: of, unique: c.Unique, notNull: c.NotNull, allowed: c.Allowed}
	made.sameType, made.sameValues = &group{[]*column{made}}, &group{[]*column{made}}
	made.stored.offer(c.Type, stated)
	made.stored.offer(typeByName(c.Name), byName)
	for _, field := range c.Fields {
		made.fields = append(made.fields, newColumn(of, field))
	}
	if c.Element != nil {
		made.element = newColumn(of, *c.Element)
	}
	return made
}

// field returns a member of the JSON object in c, and adds it when it is new.
func (c *column) field(key string) *column {
	if i := slices.IndexFunc(c.fields, func(f *column) bool { return f.name == key }); i >= 0 {
		return c.fields[i]
	}
	c.fields = append(c.fields, newColumn(c.source, Column{Name: key}))
	return c.fields[len(c.fields)-1]
}

// item returns the element of the JSON array in c.
func (c *column) item() *column {
	if c.element == nil {
		c.element = newColumn(c.source, Column{})
	}
	return c.element
}

func unite(a, b *column, groupOf func(*column) **group) {
	into, from := *groupOf(a), *groupOf(b)
	if into == from {
		return
	}
	if len(into.members) < len(from.members) {
		into, from = from, into
	}
	into.members = append(into.members, from.members...)
	for _, member := range from.members {
		*groupOf(member) = into
	}
}

func shareType(a, b *column)   { unite(a, b, func(c *column) **group { return &c.sameType }) }
func shareValues(a, b *column) { unite(a, b, func(c *column) **group { return &c.sameValues }) }

// kind is the type that the column gets.
func (c *column) kind() Type {
	if c.stored.weight == stated {
		return c.stored.Type
	}
	if c.structured {
		return c.structure()
	}
	var best guess
	for _, member := range c.sameType.members {
		best.offer(member.stored.Type, member.stored.weight)
	}
	best.offer(Text, byDefault)
	return best.Type
}

// A source is a Source with what was learned of it.
type source struct {
	Source
	columns []*column
	byName  map[string]*column
	// stubbed is set when the package supplies typed nulls for the columns that the table lacks.
	stubbed bool
}

func (s *source) has(name string) bool { return s.byName[strings.ToLower(name)] != nil }

func (s *source) mayHave(name string) bool { return !s.Exists && (s.Lacks == nil || !s.Lacks(name)) }

// add returns the column of that name, which it makes when there is none.
func (s *source) add(c Column) *column {
	key := strings.ToLower(c.Name)
	if s.byName[key] == nil {
		s.byName[key] = newColumn(s, c)
		s.columns = append(s.columns, s.byName[key])
	}
	return s.byName[key]
}
