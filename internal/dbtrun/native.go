package dbtrun

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/proc"
)

// A Complaint is an error of dbt 2. Path, if any, is relative to the project or to the package that holds the file.
type Complaint struct {
	Message, Path string
	Line          int
	// Tolerated marks what this preview of dbt 2 lets pass in a package, and says that later ones will not.
	Tolerated bool
}

// ParseNative parses the project in dir, which is in home, with dbt 2, for DuckDB. Building is not offered, because dbt 2 would
// download its database drivers. The project loses its packages.yml, which would have dbt 2 ask the Hub.
func ParseNative(ctx context.Context, dbt dbtenv.Install, home, dir string, vars map[string]any) ([]Complaint, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	if err := writeProfile(home, "duckdb", mapping{"type": "duckdb", "path": ":memory:", "schema": "main"}); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(filepath.Join(dir, "packages.yml")); err != nil {
		return nil, err
	}
	flags, err := projectFlags(home, dir, vars)
	if err != nil {
		return nil, err
	}
	command, err := nativeCommand(ctx, dbt, home, append([]string{"parse", "--show-all-deprecations", "--log-format", "json", "--log-path", home}, flags...))
	if err != nil {
		return nil, err
	}
	command.Dir, command.Env = dir, append(environment(home), "DBT_DISABLE_VERSION_CHECK=true")
	output, err := command.CombinedOutput()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	var complaints []Complaint
	place := regexp.MustCompile(`\s*--> (.+?)(?::(\d+))?(?::\d+)?(?: \(.*\))?\s*$`)
	for line := range bytes.Lines(output) {
		var event struct{ Info struct{ Level, Msg string } }
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		tolerated := event.Info.Level == "warn" && strings.Contains(event.Info.Msg, "will error")
		if !tolerated && event.Info.Level != "error" {
			continue
		}
		_, message, _ := strings.Cut(place.ReplaceAllString(event.Info.Msg, ""), "] ")
		complaint := Complaint{Message: cmp.Or(message, event.Info.Msg), Tolerated: tolerated}
		if match := place.FindStringSubmatch(event.Info.Msg); match != nil {
			complaint.Path = match[1]
			complaint.Line, _ = strconv.Atoi(match[2])
		}
		complaints = append(complaints, complaint)
	}
	if err != nil && !slices.ContainsFunc(complaints, func(c Complaint) bool { return !c.Tolerated }) {
		var last tail
		_, _ = last.Write(output)
		return nil, fmt.Errorf("dbt %s ended unexpectedly (%w): %s", dbt.Version, err, &last)
	}
	return complaints, nil
}

// nativeCommand starts dbt 2 by way of Python, since Go can run no code between fork and exec.
func nativeCommand(ctx context.Context, dbt dbtenv.Install, home string, args []string) (*exec.Cmd, error) {
	p, err := newPolicy(dbt, Warehouse{}, home)
	if err != nil {
		return nil, err
	}
	if p == nil {
		return proc.Command(ctx, dbt.Native, args...), nil
	}
	order, err := json.Marshal(mapping{"policy": p, "args": append([]string{dbt.Native}, args...)})
	if err != nil {
		return nil, err
	}
	command, sources := python(ctx, dbt, "confine")
	command.Stdin = bytes.NewReader(append(sources, order...))
	return command, p.handOver(home)
}
