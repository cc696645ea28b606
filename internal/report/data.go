package report

// A DataChange is a model that holds other rows or values than with the baseline, on the same fixtures.
type DataChange struct {
	Model string `json:"model"`
	Place
	RowsBefore int `json:"rows_before"`
	RowsAfter  int `json:"rows_after"`
	// Columns are those that both versions have and whose values differ.
	Columns []ValueChange `json:"columns"`
}

// A ValueChange is a column whose values differ.
type ValueChange struct {
	Column string `json:"column"`
	// Rows is the number of rows that differ.
	Rows int `json:"rows"`
	// Before and After are one example, cut short; null is "null".
	Before string `json:"before"`
	After  string `json:"after"`
	// Key says which row the example is from, as in "id = 7". It is empty when no column tells the rows apart.
	Key string `json:"key,omitempty"`
}
