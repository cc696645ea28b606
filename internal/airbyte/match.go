package airbyte

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/surface"
)

// anyHash stands for the hash in a name, which depends on a schema that the catalog need not state.
const anyHash = "xxx"

func (c *Catalog) buildIndex() map[string][]*origin {
	index := map[string][]*origin{}
	add := func(name string, o *origin) {
		if name = strings.ToLower(name); o.exists() && !slices.Contains(index[name], o) {
			index[name] = append(index[name], o)
		}
	}
	for _, name := range Warehouses() {
		for i, name := range c.nameTables(Destination{Warehouse: name}, func(string) string { return anyHash }) {
			if add(name, c.origins[i]); c.origins[i].layout == RawV2 {
				add(withoutNamespace(strings.ToLower(name)), c.origins[i])
			}
		}
	}
	for _, o := range c.origins {
		if o.layout == V2 {
			add(earlierV2Name(o.name), o)
		}
		if o.alias != "" && len(o.path) == 1 && o.historyOf == nil && (o.layout == V2 || o.layout == Legacy) {
			add(o.alias, o)
		}
	}
	return index
}

// withoutNamespace turns NAMESPACE_raw__stream_NAME into a key that holds for any namespace.
func withoutNamespace(name string) string {
	_, rest, _ := strings.Cut(name, "_raw__")
	if stream, isRaw := strings.CutPrefix(strings.TrimLeft(rest, "_"), "stream_"); isRaw {
		return "*_raw__stream_" + stream
	}
	return name
}

// named returns the origins that may have this name.
func (c *Catalog) named(identifier string) []*origin {
	index, name := c.index(), strings.ToLower(strings.Trim(identifier, "\"`"))
	found := withAnyHash(index, name)
	anyNamespace := withoutNamespace(name)
	if found == nil && anyNamespace != name {
		found = withAnyHash(index, anyNamespace)
	}
	if found == nil && anyNamespace != name && len(name) == postgresNameLimit {
		// Postgres cut off the end, at a point that depends on the namespace.
		for key, origins := range index {
			if strings.HasPrefix(key, anyNamespace) {
				found = append(found, origins...)
			}
		}
	}
	return found
}

// withAnyHash looks a name up as it is, and with each part that could be a hash taken for one.
func withAnyHash(index map[string][]*origin, name string) []*origin {
	found := slices.Clone(index[name])
	parts := strings.Split(name, "_")
	for i, part := range parts {
		if len(part) == len(anyHash) && strings.Trim(part, "0123456789abcdef") == "" {
			found = append(found, index[strings.Join(slices.Concat(parts[:i], []string{anyHash}, parts[i+1:]), "_")]...)
		}
	}
	return found
}

// possibleColumns returns, in lower case, the columns that the table has on any warehouse and in any version of Airbyte.
func (o *origin) possibleColumns() map[string]bool {
	possible := map[string]bool{}
	for _, name := range Warehouses() {
		for _, column := range o.columns(warehouse(name)) {
			possible[strings.ToLower(column.Name)] = true
		}
	}
	switch {
	case o.layout == V2:
		possible[loadedAtColumn] = true
		for _, field := range o.members {
			possible[strings.ToLower(earlierV2Name(field.Name))] = true
		}
	case o.layout == Legacy && o.parent == nil && o.mode == "":
		possible[uniqueKeyColumn] = true
	}
	return possible
}

// among returns the names that are in a set of lower-case ones.
func among(set map[string]bool, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !set[strings.ToLower(name)] })
}

// Match returns the table that a source table means, with a warehouse's columns, or nil. The
// identifier may be the table's name on any warehouse. When several tables have that name, as a stream's
// legacy and V2 tables do, the columns that the package reads decide, then those that it declares, and then it is V2.
func (c *Catalog) Match(warehouse, identifier string, read []string, declared ...string) *Table {
	if c == nil {
		return nil
	}
	type candidate struct {
		*origin
		read, declared []string
	}
	var candidates []candidate
	for _, o := range c.named(identifier) {
		candidates = append(candidates, candidate{o, among(o.possible(), read), among(o.possible(), declared)})
	}
	if len(candidates) == 0 {
		return nil
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int {
		return cmp.Or(len(a.read)-len(b.read), len(a.declared)-len(b.declared), b.position-a.position)
	})
	table := c.table(best.origin, Destination{Warehouse: warehouse})
	table.possible = map[string]bool{}
	// The package may read more than is known here, so a table that serves as well as the best is not ruled out.
	for _, other := range candidates {
		if slices.Equal(other.read, best.read) {
			maps.Copy(table.possible, other.possible())
			table.Open = table.Open || other.open && other.layout == best.layout && other.stream != best.stream
		}
	}
	return &table
}

// A fit is how well the catalog describes one source of a package.
type fit struct {
	tables                     map[string]*Table
	otherTables, known, others int
}

// MatchSources is Match for every source table of a package, by "source.table". A name can
// be a coincidence, so beside the source that fits the catalog best, another one counts
// only when the catalog has all of its tables and most of the columns that it names.
func (c *Catalog) MatchSources(warehouse string, s *surface.Surface) map[string]*Table {
	if c == nil {
		return nil
	}
	fits := map[string]*fit{}
	best := new(fit)
	compare := func(a, b *fit) int { return cmp.Or(len(a.tables)-len(b.tables), a.known-b.known) }
	for key, source := range s.Sources {
		if fits[source.Source] == nil {
			fits[source.Source] = &fit{tables: map[string]*Table{}}
		}
		f := fits[source.Source]
		c.addFit(f, warehouse, key, source)
		if compare(f, best) > 0 {
			best = f
		}
	}
	tables := map[string]*Table{}
	for _, f := range fits {
		if compare(f, best) == 0 || f.otherTables == 0 && f.known >= f.others {
			maps.Copy(tables, f.tables)
		}
	}
	return tables
}

func (c *Catalog) addFit(f *fit, warehouse, key string, source *surface.SourceTable) {
	read := slices.Sorted(maps.Keys(source.NeededColumns))
	var declared []string
	for _, column := range source.Columns {
		declared = append(declared, column.Name)
	}
	var table *Table
	if identifier := source.Locations[0].Identifier; identifier.Unknown == "" {
		table = c.Match(warehouse, cmp.Or(identifier.Text, source.Table), read, declared...)
	}
	if table == nil {
		f.otherTables++
		return
	}
	f.tables[key] = table
	for _, name := range slices.Concat(read, declared) {
		switch {
		case strings.HasPrefix(name, metadataPrefix): // Every connection's tables have these.
		case table.Lacks(name):
			f.others++
		default:
			f.known++
		}
	}
}
