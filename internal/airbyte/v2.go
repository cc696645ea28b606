package airbyte

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// v2Table spells a table or a schema.
func (w warehouse) v2Table(name string) string {
	switch w {
	case snowflake:
		return strings.ToUpper(snowflakeName(name))
	case redshift:
		return strings.ToLower(standardName(name, norm.NFKD))
	}
	name = withoutLeadingDigit(standardName(name, norm.NFKD))
	if w.likePostgres() && len(name) > postgresNameLimit {
		hash := javaHash(name)
		name = name[:54] + "_" + hash[max(0, len(hash)-8):]
	}
	return name
}

func snowflakeName(name string) string {
	switch {
	case name == "":
		return "_"
	case strings.Contains(name, "${"):
		return strings.NewReplacer("$", "_", "{", "_", "}", "_").Replace(name)
	}
	return name
}

// javaHash is Java's String.hashCode of an ASCII name.
func javaHash(name string) string {
	var hash int32
	for _, r := range name {
		hash = 31*hash + r
	}
	return strconv.Itoa(int(hash))
}

func (w warehouse) v2Column(name string) string {
	name = w.v2Table(name)
	refused := []string{"CONSTRAINT", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME", "LOCALTIMESTAMP"}
	if w == snowflake && slices.Contains(refused, name) {
		return "_" + name
	}
	return name
}

// earlierV2Name is the spelling on Postgres before direct loading.
func earlierV2Name(name string) string {
	return head(standardName(name, norm.NFKD), postgresNameLimit)
}

// rawV2Table joins namespace and stream with more underscores than either has in a row.
func (w warehouse) rawV2Table(namespace, stream string) string {
	separator := "__"
	for both := namespace + stream; len(separator) < postgresNameLimit && strings.Contains(both, separator); {
		separator += "_"
	}
	name := namespace + "_raw" + separator + "stream_" + stream
	switch {
	case w == snowflake:
		return snowflakeName(name)
	case w.likePostgres():
		return strings.ToLower(earlierV2Name(name))
	}
	return w.v2Table(name)
}

// nameV2Tables lets the first stream keep a name that several would have.
func (c *Catalog) nameV2Tables(names []string, d Destination, hash func(string) string) {
	w := warehouseNamed(d.Warehouse)
	taken := map[[3]string]bool{}
	streamNames := map[*stream]string{}
	for _, s := range c.streams {
		scope := [3]string{s.file, d.namespace(s), w.v2Table(s.name)}
		if w != bigQuery {
			scope[2] = strings.ToLower(scope[2])
		}
		if streamNames[s] = s.name; taken[scope] {
			streamNames[s] += "_" + hash(w.v2Table(d.namespace(s))+"&airbyte&"+s.name)
		}
		taken[scope] = true
	}
	for _, o := range c.origins {
		switch o.layout {
		case V2:
			names[o.position] = w.v2Table(streamNames[o.stream])
		case RawV2:
			names[o.position] = w.rawV2Table(d.namespace(o.stream), streamNames[o.stream])
		}
	}
}

func v2Metadata() []Column {
	return []Column{
		rowID("_airbyte_raw_id"),
		metadata("_airbyte_extracted_at", typeTimestampTZ),
		{Name: "_airbyte_meta", Type: typeJSON, Metadata: true, Optional: true},
		{Name: "_airbyte_generation_id", Type: typeBigint, Metadata: true, Optional: true},
	}
}

const loadedAtColumn = "_airbyte_loaded_at"

func (w warehouse) v2Columns(fields []Column) []Column {
	names := namer{spell: w.v2Column, taken: map[string]int{}}
	columns := append(v2Metadata(), fields...)
	for i, column := range columns {
		columns[i].Name = names.name(column.Name)
		if w == snowflake && column.Type == typeDecimal {
			columns[i].Type = typeDouble
		}
	}
	return columns
}

// rawV2Columns are in lower case on every warehouse.
func rawV2Columns(fields []Column) []Column {
	loadedAt := Column{Name: loadedAtColumn, Type: typeTimestampTZ, Metadata: true, Optional: true}
	return append(v2Metadata(), loadedAt, payload("_airbyte_data", fields))
}
