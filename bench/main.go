//go:build unix

// Command bench measures dbtship beside dbt, on any package's folder. docs/performance.md has its figures.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "bench", SilenceUsage: true}
	root.AddCommand(diffCommand(), testCommand(), scaleCommand(), columnsCommand())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

// withBinary builds dbtship from this checkout into a scratch folder, which it removes after work.
func withBinary(ctx context.Context, work func(binary, scratch string) error) error {
	scratch, err := os.MkdirTemp("", "dbtship-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	binary := filepath.Join(scratch, "dbtship")
	build := process{env: []string{"CGO_ENABLED=0"}, args: []string{"go", "build", "-o", binary, "github.com/dbtship/dbtship/cmd/dbtship"}}
	if _, err := build.run(ctx); err != nil {
		return fmt.Errorf("build dbtship: %w", err)
	}
	return work(binary, scratch)
}
