//go:build linux || windows

package proc_test

import (
	"os"
	"os/exec"
	"testing"
)

func TestProgramDiesWithDbtship(t *testing.T) {
	dbtship := exec.Command(os.Args[0])
	awaitFamilyDeath := start(t, dbtship, "dbtship")
	if err := dbtship.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	awaitFamilyDeath()
}
