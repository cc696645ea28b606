// Package proc starts programs that cannot outlive their purpose.
package proc

import (
	"context"
	"os/exec"
	"time"
)

// pipeGrace bounds how long Wait lingers for output pipes that a stray
// descendant still holds open.
const pipeGrace = 5 * time.Second

// Command is exec.CommandContext, except that cancelling ctx kills the program's
// descendants too. On Linux and Windows the program also dies when dbtship does.
//
// The program leaves the terminal's process group, so it must not prompt, and
// Ctrl-C reaches it only through ctx. Add to SysProcAttr; do not replace it.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.WaitDelay = pipeGrace
	return cmd
}
