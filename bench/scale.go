//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/spf13/cobra"
)

func scaleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "scale",
		Short: "Time dbtship diff on generated packages of 1,000 and 10,000 models",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return withBinary(ctx, func(binary, scratch string) error {
				var costs []cost
				for _, models := range []int{1_000, 10_000} {
					base, head := filepath.Join(scratch, fmt.Sprint("base", models)), filepath.Join(scratch, fmt.Sprint("head", models))
					for _, dir := range []string{base, head} {
						if err := os.CopyFS(dir, generate(models, dir == head)); err != nil {
							return err
						}
					}
					diff := process{args: []string{binary, "diff", head, "--base", base, "--offline", "--format", "json"}}
					c, err := median(7, func() (cost, error) { return diff.run(ctx) })
					if err != nil {
						return err
					}
					fmt.Printf("%6d models: %v\n", models, c)
					costs = append(costs, c)
				}
				fmt.Printf("time grows %.1f-fold and memory %.1f-fold\n", float64(costs[1].wall)/float64(costs[0].wall), costs[1].megabytes/costs[0].megabytes)
				return nil
			})
		},
	}
}

// generate makes a package of chains of ten models, each over a source table
// of its own. In the changed version every fifth chain loses a column at its root.
func generate(models int, changed bool) fstest.MapFS {
	files := fstest.MapFS{}
	add := func(name, content string) { files[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644} }
	add("dbt_project.yml", "name: generated\nversion: 1.0.0\nmodels: {generated: {+materialized: table}}\n")
	add("macros/cents.sql", "{% macro cents(column) %}cast({{ column }} * {{ var('scale', 100) }} as {{ dbt.type_bigint() }}){% endmacro %}")
	for chain := range models / 10 {
		folder := fmt.Sprintf("models/domain_%d/chain_%d/", chain%50, chain)
		add(folder+"schema.yml", fmt.Sprintf(`sources: [{name: raw_%d, tables: [{name: events, columns: [{name: id}, {name: amount}]}]}]
models: [{name: m_%[1]d_9, columns: [{name: id, data_tests: [unique, not_null]}]}]
`, chain))
		columns := []string{"id", "{{ cents('amount') }} as amount"}
		for i := range 20 {
			if i > 0 || !changed || chain%5 > 0 {
				columns = append(columns, fmt.Sprintf("trim(field_%d) as field_%[1]d", i))
			}
		}
		add(fmt.Sprintf("%sm_%d_0.sql", folder, chain), fmt.Sprintf(
			"select\n  %s\n  {%% if var('with_notes', false) %%}, note{%% endif %%}\nfrom {{ source('raw_%d', 'events') }}", strings.Join(columns, ",\n  "), chain))
		for step := 1; step < 10; step++ {
			add(fmt.Sprintf("%sm_%d_%d.sql", folder, chain, step), fmt.Sprintf(`with upstream as (select * from {{ ref('m_%d_%d') }}),
totals as (select id, sum(amount) as total from {{ ref('m_%d_0') }} group by 1)
select upstream.*, {{ cents('totals.total') }} as total_%d
from upstream left join totals using (id)`, chain, step-1, chain/2, step))
		}
	}
	return files
}
