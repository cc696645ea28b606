package airbyte

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const uniqueKeyColumn = "_airbyte_unique_key"

// addLegacy adds the history and the nested tables of a stream's own table.
func (c *Catalog) addLegacy(top *origin) {
	if top.deduplicated() || top.mode == "" {
		history := *top
		history.historyOf = top
		c.add(&history)
	}
	c.addNested(top)
}

func (c *Catalog) addNested(parent *origin) {
	for _, field := range parent.members {
		item := &field
		for item.Element != nil {
			item = item.Element
		}
		// An array of scalars gets no table, and yet takes part in collisions of names.
		nested := len(item.Fields) > 0 || field.Element != nil && item.Type != typeJSON
		if nested && !field.combined && !strings.HasPrefix(field.Name, metadataPrefix) {
			c.addNested(c.add(&origin{
				stream: parent.stream, layout: Legacy, path: append(slices.Clip(parent.path), field.Name),
				members: item.Fields, at: field.Line, parent: parent,
			}))
		}
	}
}

func (o *origin) exists() bool {
	return o.parent == nil || slices.ContainsFunc(o.members, func(field Column) bool { return !strings.HasPrefix(field.Name, metadataPrefix) })
}

// legacyLimit leaves room, below the warehouse's own limit, for the endings that Airbyte and dbt add.
func (w warehouse) legacyLimit() int {
	const room = 20
	switch w {
	case redshift:
		return 127 - room
	case snowflake:
		return 255 - room
	case bigQuery:
		return 1024 - room
	}
	return postgresNameLimit - room
}

// shorten puts "__" in place of the middle of a name that is too long.
func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	runes := []rune(name)
	if len(runes) <= limit {
		return name
	}
	half := int(math.RoundToEven(float64(limit) / 2))
	return string(runes[:limit-half-1]) + "__" + string(runes[len(runes)-half+1:])
}

// legacyCase is the case that a name ends up in. One that Airbyte quotes keeps its own.
func (w warehouse) legacyCase(name string) string {
	switch {
	case w == redshift:
		return strings.ToLower(name)
	case w == bigQuery || !IsPlain(name):
		return name
	case w == snowflake && !isSnowflakeKeyword(name):
		return strings.ToUpper(name)
	case w.likePostgres() && name != strings.ToLower(name) && !isStandardKeyword(name):
		return strings.ToLower(name)
	}
	return name
}

func legacyStandard(name string) string { return standardName(strings.TrimSpace(name), norm.NFD) }

func (w warehouse) legacyIdentifier(name string) string { return w.legacyCase(legacyStandard(name)) }

func (w warehouse) legacyTable(name string) string {
	return w.legacyCase(shorten(legacyStandard(name), w.legacyLimit()))
}

func (w warehouse) legacyColumn(name string) string {
	if w == bigQuery || name == "" {
		name = withoutLeadingDigit(legacyStandard(name))
	}
	return w.legacyCase(shorten(name, w.legacyLimit()))
}

func (c *Catalog) nameLegacyTables(names []string, d Destination, hash func(string) string) {
	w := warehouseNamed(d.Warehouse)
	scope := func(o *origin) [3]string { return [3]string{o.file, d.namespace(o.stream), names[o.position]} }
	uses := map[[3]string]int{}
	for _, o := range c.origins {
		if o.layout == Legacy && o.historyOf == nil {
			names[o.position] = w.legacyTable(strings.Join(o.path, "_"))
			uses[scope(o)]++
		}
	}
	for _, o := range c.origins {
		switch {
		case o.layout == Raw:
			names[o.position] = w.legacyIdentifier("_airbyte_raw_" + o.name)
			if w.likePostgres() {
				names[o.position] = head(names[o.position], postgresNameLimit)
			}
		case o.historyOf != nil:
			names[o.position] = w.legacyIdentifier(names[o.historyOf.position] + "_scd")
		case o.layout == Legacy && uses[scope(o)] > 1:
			parts := append([]string{legacyStandard(d.namespace(o.stream))}, o.path...)
			names[o.position] = w.hashedTable(o.path, hash(strings.ToLower(strings.Join(parts, "&airbyte&"))))
		}
	}
}

// hashedTable names a table whose usual name collides. The hash follows the parent, which is shortened first.
func (w warehouse) hashedTable(path []string, hash string) string {
	if len(path) == 1 {
		return w.legacyTable(path[0] + "_" + hash)
	}
	const leastOfParent = 10
	parent, child := legacyStandard(strings.Join(path[:len(path)-1], "_")), legacyStandard(path[len(path)-1])
	room := w.legacyLimit() - len(hash) - len("__")
	if least := min(leastOfParent, len(parent)); least+len(child) < room {
		parent = head(parent, room-len(child))
	} else {
		parent, child = parent[:least], shorten(child, room-least-1)
	}
	return w.legacyCase(parent + "_" + hash + "_" + child)
}

// hashID names the column that identifies a table's rows to its nested tables.
func (w warehouse) hashID(o *origin) string {
	name := w.legacyTable(o.path[len(o.path)-1])
	if o.parent != nil && strings.EqualFold(name, o.path[len(o.path)-2]) {
		name += "_" + strconv.Itoa(len(o.path))
	}
	return w.legacyColumn(metadataPrefix + name + "_hashid")
}

func (w warehouse) legacyColumns(o *origin, fields []Column) []Column {
	var columns []Column
	add := func(column Column) {
		column.Name = w.legacyColumn(column.Name)
		columns = append(columns, column)
	}
	switch {
	case o.parent != nil:
		add(metadata(w.hashID(o.parent), typeText))
	case o.historyOf != nil:
		add(metadata(uniqueKeyColumn, typeText))
		add(rowID(uniqueKeyColumn + "_scd"))
	case o.deduplicated():
		add(rowID(uniqueKeyColumn))
	}

	names := namer{spell: w.legacyColumn, caseMatters: w == postgres || w == snowflake, taken: map[string]int{}}
	var cursorType string
	for _, field := range fields {
		if !strings.HasPrefix(field.Name, metadataPrefix) {
			field.Name, field.Type = names.name(field.Name), field.legacyType
			columns = append(columns, field)
			if field.Field == o.cursor {
				cursorType = field.Type
			}
		}
	}

	if o.historyOf != nil {
		for _, name := range []string{"_airbyte_start_at", "_airbyte_end_at"} {
			add(Column{Name: name, Type: cmp.Or(cursorType, typeTimestampTZ), Metadata: true})
		}
		active := metadata("_airbyte_active_row", typeBigint)
		active.Values = []string{"1", "0"}
		add(active)
	}
	record := metadata("_airbyte_ab_id", typeText)
	record.Unique = o.parent == nil // The items of an array share their record's.
	add(record)
	add(metadata("_airbyte_emitted_at", typeTimestampTZ))
	add(metadata("_airbyte_normalized_at", typeTimestampTZ))
	if hashID := w.hashID(o); o.parent == nil || hashID != columns[0].Name {
		add(rowID(hashID))
	}
	return columns
}

func (w warehouse) rawColumns(fields []Column) []Column {
	return []Column{
		rowID(w.legacyCase("_airbyte_ab_id")),
		metadata(w.legacyCase("_airbyte_emitted_at"), typeTimestampTZ),
		payload(w.legacyCase("_airbyte_data"), fields),
	}
}
