package progress

import (
	"strings"
	"testing"
)

func work(log *Log) {
	end := log.Group("Consumer\ntest")
	first, second := log.Task("bare"), log.Task("a\x1b[2Jb")
	first.Set("build 1/2")
	log.Stepf("step %d", 1)
	first.Done()
	second.Done()
	end()
}

type foldingLog struct{ strings.Builder }

func (f *foldingLog) Group(title string) error {
	_, err := f.WriteString("<" + title + ">")
	return err
}
func (f *foldingLog) EndGroup() error { _, err := f.WriteString("</>"); return err }

func TestLogs(t *testing.T) {
	work(nil)
	var file, terminal strings.Builder
	var folding foldingLog
	work(New(&file))
	work(NewGrouped(&folding))
	work(&Log{out: &terminal, width: func() int { return 24 }})

	blank := func(n int) string { return strings.Repeat(" ", n) }
	for got, want := range map[string]string{
		file.String():    "dbtship: step 1\n",
		folding.String(): "<Consumer test>dbtship: step 1\n</>",
		terminal.String(): "\rbare: starting\r\rbare: starting | a [2Jb\r\rbare: build 1/2 | a [2J\r\r" + blank(23) + "\r" +
			"dbtship: step 1\n\rbare: build 1/2 | a [2J\r\ra [2Jb: starting" + blank(7) + "\r\r" + blank(16) + "\r",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
