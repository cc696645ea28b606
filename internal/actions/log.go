package actions

import (
	"crypto/rand"
	"io"
	"strings"
)

// Write logs text that can never act as a workflow command, whoever wrote it.
// The runner finds commands anywhere in a line, so it is told to ignore them
// until a token that the text cannot know.
func (r *Runner) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.resumeToken == "" {
		token := rand.Text()
		if _, err := io.WriteString(r.log, "::stop-commands::"+token+"\n"); err != nil {
			return 0, err
		}
		r.resumeToken = token
	}
	r.midLine = text[len(text)-1] != '\n'
	if _, err := io.WriteString(r.log, r.redact(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Close lets the runner obey commands again. Call it before the step ends.
func (r *Runner) Close() error { return r.send("") }

// Mask hides a secret in the rest of the job's log, and in this step's outputs and summary.
func (r *Runner) Mask(secret string) error {
	if strings.TrimSpace(secret) == "" {
		return nil
	}
	err := r.send("::add-mask::" + escapeData(secret) + "\n")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secrets = append(r.secrets, secret)
	return err
}

// Redact hides what was masked in a text that the runner does not see, such as a comment.
func (r *Runner) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.redact(text)
}

func (r *Runner) redact(text string) string {
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// Group folds what is logged until EndGroup under a title. Groups do not nest.
func (r *Runner) Group(title string) error { return r.command("group", title) }

// EndGroup ends the open group.
func (r *Runner) EndGroup() error { return r.command("endgroup", "") }

// command sends one command; head is its name and its escaped properties.
func (r *Runner) command(head, data string) error {
	return r.send("::" + r.Redact(head) + "::" + escapeData(r.Redact(data)) + "\n")
}

// send writes our own lines, for the runner to obey.
func (r *Runner) send(lines string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.resumeToken != "" {
		lines = "::" + r.resumeToken + "::\n" + lines
	}
	if r.midLine {
		lines = "\n" + lines
	}
	r.resumeToken, r.midLine = "", false
	_, err := io.WriteString(r.log, lines)
	return err
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}
