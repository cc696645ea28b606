//go:build unix

package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// exportHook writes each model that was built to a file, with a header of names and types.
const exportHook = `{% if execute %}{% for result in results if result.status == 'success' and result.node.resource_type == 'model' %}
{% set table = result.node.relation_name %}
{% set columns = run_query('describe ' ~ table) %}
{% call statement('export') %}
copy (select {% for c in columns %}"{{ c[0] }}" as "{{ c[0] }} {{ c[1] | replace('"', '') }}"{{ ', ' if not loop.last }}{% endfor %} from {{ table }})
to 'FOLDER/{{ result.node.unique_id }}' (format csv, header, nullstr '\N')
{% endcall %}
{% endfor %}{% endif %}`

// tables holds each model's header and rows.
type tables map[string][][]string

// compareTables builds a copy of the package with dbt, with dbtship and with dbt again. What differs
// between dbt's own two builds depends on the clock or on chance, and is left out by name.
func (r race) compareTables(ctx context.Context) error {
	// Outside its own scratch folder, a confined dbt can write only to shared memory.
	shared := r.scratch
	if dbtrun.Confined() {
		var err error
		if shared, err = os.MkdirTemp("/dev/shm", "dbtship-bench-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(shared) }()
	}
	var builds [3]tables
	for i := range builds {
		folder := filepath.Join(r.scratch, fmt.Sprint("tables-", i))
		pkg, exports := filepath.Join(folder, "package"), filepath.Join(shared, fmt.Sprint("exports-", i))
		p, err := newStockProject(ctx, r.dir, r.ref, r.testProject, pkg)
		if err != nil {
			return err
		}
		// As in dbtship, DuckDB gets one thread: their number sways the order within string_agg.
		processes := []process{p.command("deps"), p.command("seed"), p.command("run", "--target", "serial")}
		if i == 1 {
			var ours process
			ours, err = r.dbtship(folder, "test", pkg)
			processes = []process{ours}
		}
		if err := errors.Join(err, os.Mkdir(exports, 0o700), addHook(p.dir, strings.ReplaceAll(exportHook, "FOLDER", exports))); err != nil {
			return err
		}
		if _, err := sequence(ctx, processes...); err != nil {
			return err
		}
		if builds[i], err = readTables(exports); err != nil {
			return err
		}
	}
	summary, err := compare(builds[0], builds[1], builds[2])
	if err == nil {
		fmt.Println(summary)
	}
	return err
}

func addHook(dir, hook string) error {
	file := filepath.Join(dir, "dbt_project.yml")
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var settings map[string]any
	if err := yaml.Unmarshal(text, &settings); err != nil {
		return err
	}
	hooks, _ := settings["on-run-end"].([]any)
	if single, isText := settings["on-run-end"].(string); isText {
		hooks = []any{single}
	}
	settings["on-run-end"] = append(hooks, hook)
	if text, err = yaml.Marshal(settings); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

func readTables(folder string) (tables, error) {
	files, err := os.ReadDir(folder)
	read := tables{}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err == nil {
			read[file.Name()], err = csv.NewReader(strings.NewReader(string(text))).ReadAll()
		}
		if err != nil {
			return nil, err
		}
	}
	return read, err
}

func compare(theirs, ours, again tables) (string, error) {
	names := slices.Sorted(maps.Keys(theirs))
	if got := slices.Sorted(maps.Keys(ours)); len(names) == 0 || !slices.Equal(names, got) {
		return "", fmt.Errorf("dbt built %v, and dbtship %v", names, got)
	}
	var columns, rows int
	var unsteady []string
	for _, name := range names {
		header := theirs[name][0]
		if !slices.Equal(header, ours[name][0]) {
			return "", fmt.Errorf("%s has the columns %v with dbt, and %v with dbtship", name, header, ours[name][0])
		}
		var steady []int
		for c := range header {
			if slices.Equal(narrow(theirs[name], c), narrow(again[name], c)) {
				steady = append(steady, c)
			} else {
				unsteady = append(unsteady, path.Ext(name)[1:]+"."+strings.Fields(header[c])[0])
			}
		}
		if diff := cmp.Diff(narrow(theirs[name], steady...), narrow(ours[name], steady...)); diff != "" {
			return "", fmt.Errorf("%s has other rows (-dbt +dbtship):\n%s", name, diff)
		}
		columns, rows = columns+len(header), rows+len(theirs[name])-1
	}
	summary := fmt.Sprintf("identical: %d models, %d columns with their types, %d rows", len(names), columns, rows)
	if len(unsteady) > 0 {
		summary += "\napart from the values that differ between two builds by dbt itself: " + strings.Join(unsteady, ", ")
	}
	return summary, nil
}

// narrow returns some columns of the rows, sorted.
func narrow(table [][]string, columns ...int) []string {
	rows := make([]string, len(table))
	for r, row := range table {
		for _, c := range columns {
			rows[r] += strconv.Quote(row[c]) + " "
		}
	}
	slices.Sort(rows)
	return rows
}
