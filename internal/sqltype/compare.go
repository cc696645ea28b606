package sqltype

import "cmp"

// A Shift is how a column's type moved.
type Shift int

// The shifts. Narrowed means that some value of the old type no longer fits.
const (
	Same Shift = iota
	Widened
	Narrowed
	OtherFamily
	Unknown
)

// String names the shift in lower case.
func (s Shift) String() string {
	return [...]string{"same", "widened", "narrowed", "other family", "unknown"}[s]
}

// Compare tells how a type moved. It is Unknown when either side is not stated,
// when they differ and either is not understood, and when the answer depends on
// a warehouse that was not named.
func Compare(before, after Type) Shift {
	a, b := before.parsed(), after.parsed()
	return compare(a.beside(b), b.beside(a), 0)
}

func compare(before, after parsed, depth int) Shift {
	switch {
	case before.text == "" || after.text == "":
		return Unknown
	case before.text == after.text:
		return Same
	case !before.known() || !after.known():
		return Unknown
	case before.family != after.family:
		return OtherFamily
	}
	switch before.family {
	case number:
		return compareNumbers(before.shape, after.shape)
	case timestamp, clock:
		return compareMoments(before.shape, after.shape)
	case array, structure, mapping:
		return compareMembers(before, after, depth)
	case spatial:
		return Unknown
	default:
		return growth(before.size, after.size)
	}
}

func growth[T cmp.Ordered](before, after T) Shift {
	return [...]Shift{Widened, Same, Narrowed}[cmp.Compare(before, after)+1]
}

// worse joins the shifts of two parts of one type. A certain loss outweighs a doubt.
func worse(a, b Shift) Shift {
	severity := [...]int{Same: 0, Widened: 1, Unknown: 2, Narrowed: 3, OtherFamily: 4}
	if severity[b] > severity[a] {
		return b
	}
	return a
}

func compareMoments(before, after shape) Shift {
	zone := growth(before.form, after.form)
	if before.size == after.size {
		return zone
	}
	// Every warehouse keeps at least microseconds unless told otherwise.
	places := func(s shape) int32 {
		if s.size == varies {
			return 6
		}
		return s.size
	}
	if (before.size == varies || after.size == varies) && min(places(before), places(after)) >= 6 {
		return zone
	}
	return worse(zone, growth(places(before), places(after)))
}

// compareNumbers ranks the forms as SQL promotes them: integer, decimal, float.
func compareNumbers(before, after shape) Shift {
	switch {
	case before == after:
		return Same
	case before.form == floating && after.form == floating:
		return compareFloats(before.size, after.size)
	case before.form == integer && after.form == integer:
		return compareIntegers(before, after)
	case before.form == decimal && after.form == decimal:
		if before.size == varies || after.size == varies {
			return Unknown
		}
		return worse(growth(before.wholeDigits(), after.wholeDigits()), growth(before.scale, after.scale))
	case before.whole() && after.whole():
		return growth(before.size, after.size)
	case before.form == integer && after.form == decimal && after.size != varies && after.wholeDigits() < min(before.size, 5):
		// A decimal with less room than a smallint holds a ratio, not a count.
		return Narrowed
	default:
		return growth(before.form, after.form)
	}
}

func (s shape) wholeDigits() int32 { return s.size - int32(s.scale) }

func (s shape) whole() bool { return s.form != floating && s.size != varies && s.scale == 0 }

func compareIntegers(before, after shape) Shift {
	if before.unsigned != after.unsigned && (after.unsigned || after.size <= before.size) {
		return Narrowed
	}
	return growth(before.size, after.size)
}

func compareFloats(before, after int32) Shift {
	switch {
	case before == 32 || after == 64:
		return Widened
	case before == varies || after == varies:
		return Unknown
	default:
		return Narrowed
	}
}
