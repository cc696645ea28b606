//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dbtship/dbtship/internal/proc"
)

// A cost is the wall time and the peak resident memory of whole processes.
type cost struct {
	wall      time.Duration
	megabytes float64
}

func (c cost) String() string { return fmt.Sprintf("%.3f s, %.0f MB", c.wall.Seconds(), c.megabytes) }

type process struct {
	dir       string
	env, args []string
}

func (p process) run(ctx context.Context) (cost, error) {
	command := proc.Command(ctx, p.args[0], p.args[1:]...)
	command.Dir, command.Env = p.dir, append(os.Environ(), p.env...)
	start := time.Now()
	output, err := command.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(p.args, " "), err, output[max(0, len(output)-2000):])
	}
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // It counts bytes where Linux counts kilobytes.
	}
	return cost{wall, peak}, nil
}

// sequence runs processes one after the other.
func sequence(ctx context.Context, processes ...process) (cost, error) {
	var total cost
	for _, p := range processes {
		c, err := p.run(ctx)
		if err != nil {
			return total, err
		}
		total = cost{total.wall + c.wall, max(total.megabytes, c.megabytes)}
	}
	return total, nil
}

// median measures several times.
func median(rounds int, measure func() (cost, error)) (cost, error) {
	costs := make([]cost, rounds)
	for i := range costs {
		var err error
		if costs[i], err = measure(); err != nil {
			return cost{}, err
		}
	}
	return middle(costs), nil
}

// middle returns the middle time with the highest memory.
func middle(costs []cost) cost {
	peak := slices.MaxFunc(costs, func(a, b cost) int { return cmp.Compare(a.megabytes, b.megabytes) }).megabytes
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return cost{costs[len(costs)/2].wall, peak}
}
