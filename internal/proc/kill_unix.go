//go:build unix

package proc

import (
	"errors"
	"os"
	"syscall"
)

func killTree(leader *os.Process) error {
	err := syscall.Kill(-leader.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}
