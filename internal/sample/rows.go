package sample

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tables gives every column its values. Unless the SQL or a test asks for
// another, row n holds the nth value of the column's type, so that keys are
// unique and every join finds its match, also the joins that were not seen.
func (s *study) tables() []Table {
	first := s.firstDay()
	var tables []Table
	for _, src := range s.sources {
		if src.Exists {
			continue
		}
		table := Table{Name: src.Name, Rows: RowCount, Lacks: src.Lacks}
		for _, c := range src.columns {
			table.Columns = append(table.Columns, Column{Name: c.name, Type: c.kind(), Guessed: c.stored.weight != stated, Values: c.values(first)})
			if allowed := c.demands().allowed; c.unique && len(allowed) > 0 {
				table.Rows = min(table.Rows, len(allowed))
			}
		}
		tables = append(tables, table)
	}
	return tables
}

// firstDay is one day for all tables, so that they join on dates: the earliest that every window admits.
func (s *study) firstDay() time.Time {
	if s.recent {
		return s.Today.UTC().Truncate(24*time.Hour).AddDate(0, 0, -RowCount)
	}
	first := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, src := range s.sources {
		for _, c := range src.columns {
			for _, bound := range c.after {
				if day, ok := dateOf(bound); ok && !day.Before(first) && day.Before(s.Today) {
					first = day.AddDate(0, 0, 1)
				}
			}
		}
	}
	return first
}

// demands sums up what is asked of the columns that must hold the same values as c.
func (c *column) demands() column {
	all := column{name: c.sameValues.members[0].name, unique: len(c.sameValues.members) > 1}
	for _, member := range c.sameValues.members {
		all.unique, all.layout = all.unique || member.unique, cmp.Or(all.layout, member.layout)
		all.wanted, all.liked = append(all.wanted, member.wanted...), append(all.liked, member.liked...)
		all.after, all.before = append(all.after, member.after...), append(all.before, member.before...)
		all.unwanted = append(all.unwanted, member.unwanted...)
		if len(member.allowed) > 0 && (len(all.allowed) == 0 || len(member.allowed) < len(all.allowed)) {
			all.allowed = member.allowed
		}
		if kind := member.kind(); kind != Text {
			all.content.offer(kind, stated)
		}
		all.content.offer(member.content.Type, member.content.weight)
	}
	all.content.offer(typeByName(c.name), byName)
	return all
}

// form is the type that the values are written in. A text may have to hold dates, numbers or JSON.
func (c *column) form(all column) Type {
	if kind := c.kind(); kind != Text || all.content.Type == "" {
		return kind
	}
	return all.content.Type
}

func (c *column) values(first time.Time) []any {
	all := c.demands()
	if c.kind() != Text {
		all.layout = ""
	}
	form := c.form(all)
	chosen := all.chosen(c.kind(), form)
	// A join key that is tested for null finds the rows without a match.
	null := c.keptNull && !c.notNull && !all.unique
	values := make([]any, RowCount)
	for row := range values {
		switch {
		case null && (!c.keptNotNull || row%2 == 1):
		case (len(c.fields) > 0 || c.element != nil) && (form == JSON || c.kind() == Text || c.kind() == c.structure()):
			values[row] = c.document(row, first)
		case row < len(chosen), len(chosen) > 0 && (len(all.allowed) > 0 || !all.unique && len(all.wanted) > 0):
			values[row] = chosen[row%len(chosen)]
		default:
			values[row] = all.nth(form, row, first, chosen)
		}
	}
	return values
}

// chosen returns the values that the SQL and the tests name, those that filters keep first.
func (c column) chosen(kind, form Type) []string {
	var chosen []string
	for _, value := range slices.Concat(c.wanted, c.liked, c.allowed) {
		// An empty string is looked for in order to be cleaned away.
		permitted := len(c.allowed) == 0 && value != "" || slices.Contains(c.allowed, value)
		rejected := slices.Contains(c.unwanted, value) && !slices.Contains(c.wanted, value)
		if permitted && !rejected && fits(value, kind) && (c.content.weight <= byName || fits(value, form)) && !slices.Contains(chosen, value) {
			chosen = append(chosen, value)
		}
	}
	if form == Boolean && len(c.wanted) == 0 {
		return nil
	}
	// Zero is looked for in order not to divide by it.
	if form.numeric() && len(c.allowed) == 0 && !slices.Contains(c.wanted, "0") {
		return slices.DeleteFunc(chosen, func(value string) bool { return value == "0" })
	}
	return chosen
}

// fits reports whether a text can be cast to a type.
func fits(value string, kind Type) bool {
	var err error
	switch {
	case kind == Bigint:
		_, err = strconv.ParseInt(value, 10, 64)
	case kind.numeric():
		_, err = strconv.ParseFloat(value, 64)
	case kind == Boolean:
		_, err = strconv.ParseBool(value)
	case kind == Time:
		_, err = time.Parse(time.TimeOnly, value)
	case kind == JSON:
		return json.Valid([]byte(value))
	case kind.dated():
		_, ok := dateOf(value)
		return ok
	}
	return err == nil
}

// nth returns a row's own value, which is none of those taken.
func (c column) nth(form Type, row int, first time.Time, taken []string) string {
	switch {
	case form == Boolean:
		refused := func(value bool) bool {
			return slices.ContainsFunc(c.unwanted, func(text string) bool { return text == strconv.FormatBool(value) })
		}
		return strconv.FormatBool(refused(false) || !refused(true) && !hasWord(c.name, "deleted removed archived test cancelled canceled disabled void voided"))
	case form == JSON:
		return "{}"
	case form == Time:
		return fmt.Sprintf("%02d:00:00", row+1)
	case form.dated():
		return c.nthDate(form, row, first)
	}
	low, high := 1.0, math.Inf(1)
	for _, bound := range c.after {
		if n, err := strconv.ParseFloat(bound, 64); err == nil {
			low = max(low, math.Floor(n)+1)
		}
	}
	for _, bound := range c.before {
		if n, err := strconv.ParseFloat(bound, 64); err == nil && n > low {
			high = min(high, math.Ceil(n)-1)
		}
	}
	n := int64(low) + int64(row)
	if !c.unique && float64(n) > high {
		n = int64(high)
	}
	for slices.Contains(taken, strconv.FormatInt(n, 10)) || slices.Contains(c.unwanted, strconv.FormatInt(n, 10)) {
		n += RowCount
	}
	return strconv.FormatInt(n, 10)
}

func (c column) nthDate(form Type, row int, first time.Time) string {
	for _, bound := range c.before {
		if last, ok := dateOf(bound); ok && !first.AddDate(0, 0, RowCount).Before(last) {
			first = last.AddDate(0, 0, -RowCount-1)
		}
	}
	moment := first.AddDate(0, 0, row)
	// What ends does so after it began, or durations would be zero.
	if hasWord(c.name, "end ended closed updated modified completed finished resolved merged expires due to until") {
		moment = moment.AddDate(0, 0, 1)
	}
	if form == Date {
		return moment.Format(cmp.Or(c.layout, time.DateOnly))
	}
	return moment.Format(time.DateTime)
}

// document writes a row's JSON object or array.
func (c *column) document(row int, first time.Time) string {
	if len(c.fields) == 0 {
		return "[" + c.element.encoded(row, first) + "]"
	}
	members := make([]string, len(c.fields))
	for i, field := range c.fields {
		members[i] = quoted(field.name) + ":" + field.encoded(row, first)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (c *column) encoded(row int, first time.Time) string {
	if len(c.fields) > 0 || c.element != nil {
		return c.document(row, first)
	}
	text, isSet := c.values(first)[row].(string)
	switch form := c.form(c.demands()); {
	case !isSet:
		return "null"
	case (form.numeric() || form == Boolean || form == JSON) && (c.stored.weight != stated || c.kind() != Text) && json.Valid([]byte(text)):
		return text
	}
	return quoted(text)
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
