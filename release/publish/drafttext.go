package publish

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/linediff"
)

// A rolling draft ends in "<!-- dbtship:draft 1 LINE TITLE TEXT -->". After the format's number
// come fingerprints: of the branch and folder, of the title, and of each line that dbtship wrote.
// Whatever differs from them is a maintainer's edit.
const (
	markerStart       = "<!-- dbtship:draft 1 "
	markerEnd         = " -->"
	fingerprintLength = 6
)

// A draft is a draft release. The fields of its marker are empty in one that a person made.
type draft struct {
	*gh.RepositoryRelease
	text               string
	line, writtenTitle string
	written            []string
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return base64.StdEncoding.EncodeToString(sum[:])[:fingerprintLength]
}

func fingerprints(lines []string) []string {
	prints := make([]string, len(lines))
	for i, line := range lines {
		prints[i] = fingerprint(line)
	}
	return prints
}

// linesOf undoes the line endings that GitHub's editor saves.
func linesOf(text string) []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")
}

func (l Line) fingerprint() string { return fingerprint(l.Branch + ":" + l.Dir) }

func markerFor(plan Plan) string {
	fields := []string{plan.fingerprint(), fingerprint(plan.Tag), strings.Join(fingerprints(linesOf(plan.Notes)), "")}
	return "\n" + markerStart + strings.Join(fields, " ") + markerEnd
}

func readDraft(release *gh.RepositoryRelease) draft {
	d := draft{RepositoryRelease: release, text: release.GetBody()}
	// Only a marker that starts a line counts, since the notes may quote one in code.
	before, rest, _ := strings.Cut("\n"+d.text, "\n"+markerStart)
	marker, after, closed := strings.Cut(rest, markerEnd)
	if fields := strings.Fields(marker); closed && len(fields) == 3 {
		d.text, d.line, d.writtenTitle = strings.TrimSpace(before)+"\n\n"+strings.TrimSpace(after), fields[0], fields[1]
		for chunk := range slices.Chunk([]byte(fields[2]), fingerprintLength) {
			d.written = append(d.written, string(chunk))
		}
	}
	return d
}

func (d draft) rolls(line Line) bool { return d.line == line.fingerprint() }

func (d draft) edited() bool {
	return fingerprint(d.GetName()) != d.writtenTitle || len(d.Assets) > 0 || !slices.Equal(fingerprints(linesOf(d.text)), d.written)
}

// title keeps a maintainer's own, with the tag in it brought up to date.
func (d draft) title(tag string) string {
	if d.GetName() == "" || fingerprint(d.GetName()) == d.writtenTitle {
		return tag
	}
	if d.GetTagName() == "" {
		return d.GetName()
	}
	return strings.Replace(d.GetName(), d.GetTagName(), tag, 1)
}

// merged applies the maintainer's edits to fresh notes: added lines stay in their place, and removed ones stay out.
func (d draft) merged(notes string) string {
	if d.written == nil {
		return strings.TrimSpace(d.text+"\n\n"+notes) + "\n"
	}
	edited, fresh := linesOf(d.text), linesOf(notes)
	theirs, ours := linediff.Align(d.written, fingerprints(edited)), linediff.Align(d.written, fingerprints(fresh))
	var out []string
	next := 0
	for at := range theirs.Added {
		for _, i := range theirs.Added[at] {
			out = append(out, edited[i])
		}
		for _, i := range ours.Added[at] {
			out, next = append(out, fresh[i]), i+1
		}
		if at < len(d.written) && ours.Kept[at] {
			if theirs.Kept[at] {
				out = append(out, fresh[next])
			}
			next++
		}
	}
	return strings.Join(out, "\n") + "\n"
}
