//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// watch runs the process and returns the peak memory of it and its descendants together. Pages that
// they share count once. It needs Linux's /proc, and must be the benchmark's only child.
func (p process) watch(ctx context.Context) (cost, error) {
	ended := make(chan error)
	go func() {
		_, err := p.run(ctx)
		ended <- err
	}()
	var peak float64
	for ticks := time.Tick(25 * time.Millisecond); ; {
		select {
		case <-ticks:
			peak = max(peak, megabytesBelow(os.Getpid()))
		case err := <-ended:
			if err == nil && peak == 0 {
				err = errors.New("the memory of a process tree can be measured only on Linux")
			}
			return cost{megabytes: peak}, err
		}
	}
}

func megabytesBelow(ancestor int) float64 {
	children := map[int][]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		parent := procField(file, "PPid")
		children[parent] = append(children[parent], pid)
	}
	var kilobytes int
	for queue := children[ancestor]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		kilobytes += procField(fmt.Sprintf("/proc/%d/smaps_rollup", queue[0]), "Pss")
	}
	return float64(kilobytes) / 1024
}

// procField is zero for a process that has just ended.
func procField(file, name string) (value int) {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &value)
	return value
}
