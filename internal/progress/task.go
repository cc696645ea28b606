package progress

import (
	"fmt"
	"slices"
	"strings"
)

// A Task is work that runs beside other work. A nil Task is silent.
type Task struct {
	log         *Log
	name, state string
}

// Task shows name on a terminal's last line until Done is called. Other logs show no tasks.
func (l *Log) Task(name string) *Task {
	if l == nil || l.width == nil {
		return nil
	}
	task := &Task{log: l, name: name, state: "starting"}
	task.change(func() { l.tasks = append(l.tasks, task) })
	return task
}

// Set says how far the task has come.
func (t *Task) Set(state string) { t.change(func() { t.state = state }) }

// Done takes the task off the line.
func (t *Task) Done() {
	t.change(func() { t.log.tasks = slices.DeleteFunc(t.log.tasks, func(other *Task) bool { return other == t }) })
}

func (t *Task) change(apply func()) {
	if t == nil {
		return
	}
	t.log.mu.Lock()
	defer t.log.mu.Unlock()
	apply()
	t.log.showTasks()
}

func (l *Log) showTasks() {
	var parts []string
	for _, task := range l.tasks {
		parts = append(parts, task.name+": "+task.state)
	}
	l.show(printable(strings.Join(parts, " | ")))
}

// show overwrites the last line. It needs no escape sequence, so every terminal understands it.
func (l *Log) show(text string) {
	if text == "" && l.shown == 0 {
		return
	}
	line := []rune(text)
	// A line that wraps could not be overwritten.
	if width := l.width(); width > 0 {
		line = line[:min(len(line), width-1)]
	}
	_, _ = fmt.Fprintf(l.out, "\r%-*s\r", l.shown, string(line))
	l.shown = len(line)
}
