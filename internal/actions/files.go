package actions

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf16"
)

const (
	// maxOutputUnits is a job's 1 MB of outputs, which GitHub measures in UTF-16.
	maxOutputUnits = 500_000
	// maxTextOutputBytes lets a text fit a release's body and an environment variable.
	maxTextOutputBytes = 125_000
	// MaxSummaryBytes is the size past which the runner drops a step's whole summary.
	MaxSummaryBytes = 1 << 20

	cutNotice = "\n\n… (cut to fit GitHub's limit)\n"
)

// SetOutput sets an output to exactly value, or fails when the outputs would be too large.
func (r *Runner) SetOutput(name, value string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	value = r.redact(value)
	units := r.outputUnits + len(utf16.Encode([]rune(value)))
	if units > maxOutputUnits {
		return fmt.Errorf("set the output %s: with its %d bytes, the outputs exceed GitHub's 1 MB", name, len(value))
	}
	r.outputUnits = units
	path, err := r.required("GITHUB_OUTPUT")
	if err != nil {
		return err
	}
	// A value that knew its delimiter could end itself and set other outputs.
	delimiter := rand.Text()
	if err := appendTo(path, name+"<<"+delimiter+"\n"+value+"\n"+delimiter+"\n"); err != nil {
		return fmt.Errorf("set the output %s: %w", name, err)
	}
	return nil
}

// SetTextOutput sets an output that people read, cut with a notice when it is very long.
func (r *Runner) SetTextOutput(name, text string) error {
	return r.SetOutput(name, cut(text, maxTextOutputBytes))
}

// AddSummary appends Markdown to the job's summary, cut to the room that is left.
func (r *Runner) AddSummary(markdown string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	path, err := r.required("GITHUB_STEP_SUMMARY")
	if err != nil {
		return err
	}
	room := MaxSummaryBytes
	if info, err := os.Stat(path); err == nil {
		room -= int(info.Size())
	}
	if err := appendTo(path, cut(strings.TrimSuffix(r.redact(markdown), "\n")+"\n", room)); err != nil {
		return fmt.Errorf("write the job's summary: %w", err)
	}
	return nil
}

// cut returns at most limit bytes, with no character split.
func cut(text string, limit int) string {
	switch {
	case len(text) <= limit:
		return text
	case limit < len(cutNotice):
		return ""
	default:
		return strings.ToValidUTF8(text[:limit-len(cutNotice)], "") + cutNotice
	}
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
