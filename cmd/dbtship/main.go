// Command dbtship takes a dbt package from pull request to release.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

func main() {
	// Most of what a run allocates dies young, so collecting less often buys time for little memory.
	debug.SetGCPercent(200)
	// Memory that is never touched costs nothing, and spares a small package's run every garbage collection.
	ballast := make([]byte, 12<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
