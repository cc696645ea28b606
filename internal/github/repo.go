package github

import (
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
)

// A Repo names a repository.
type Repo struct{ Owner, Name string }

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// ParseRepo reads "OWNER/NAME". Both parts are then safe in a URL, in JSON and in a command.
func ParseRepo(text string) (Repo, error) {
	const longestOwner, longestName = 39, 100
	owner, name, _ := strings.Cut(text, "/")
	if !isName(owner, "-_", longestOwner) || owner[0] == '-' ||
		!isName(name, "-_.", longestName) || name == "." || name == ".." || strings.HasSuffix(name, ".git") {
		// The text is not quoted, because a pasted URL may hold a token.
		return Repo{}, failure.Usagef("the repository must be given as OWNER/NAME, such as acme/dbt-shop, with no host and no .git")
	}
	return Repo{owner, name}, nil
}

func isName(text, punctuation string, longest int) bool {
	return text != "" && len(text) <= longest && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	})
}
