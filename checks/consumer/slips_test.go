package consumer

import "testing"

func TestMisspeltFunctions(t *testing.T) {
	t.Parallel()
	for names, want := range map[[2]string]bool{
		{"date_trnuc", "date_trunc"}:          true,
		{"json_extact", "json_extract"}:       true,
		{"regexp_reqlace", "regexp_replace"}:  true,
		{"array_positions", "array_position"}: false,
		{"jsonb_array", "json_array"}:         false,
		{"timediff", "time_diff"}:             false,
		{"to_hex", "to_hey"}:                  false,
		{"array_construct", "array_concat"}:   false,
	} {
		message := "Scalar Function with name " + names[0] + " does not exist!\nDid you mean \"" + names[1] + "\"?"
		if got := misspellsFunction(message); got != want {
			t.Errorf("%v: got %t", names, got)
		}
	}
}
