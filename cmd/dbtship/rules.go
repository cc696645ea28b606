package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/release/changes"
)

func newRulesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rules [ID]", Short: "List the rules that decide the bump, or explain one",
		Example: "  dbtship rules\n  dbtship rules column-removed",
		Args:    cobra.MaximumNArgs(1), ValidArgs: changes.IDs(),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := changes.Listing(), error(nil)
			if len(args) == 1 {
				text, err = changes.Explain(args[0])
			}
			if err == nil {
				_, err = io.WriteString(command.OutOrStdout(), text)
			}
			return err
		},
	}
}
