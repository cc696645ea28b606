package proc

import "syscall"

// The kernel sends Pdeathsig when the starting thread ends, so a goroutine
// that exits while locked to its thread must not have started a program.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
