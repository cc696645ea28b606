package proc

import (
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var joinJobOnce sync.Once

func attributes() *syscall.SysProcAttr {
	// Without the job, programs still run and can still be cancelled.
	joinJobOnce.Do(func() { _ = joinJob() })
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// joinJob puts dbtship in a job that its descendants inherit. Windows closes
// the handle when dbtship ends, and that kills whatever is left in the job.
func joinJob() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

func killTree(root *os.Process) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root.Pid)).Run() != nil {
		return root.Kill()
	}
	return nil
}
