package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/gittest"
)

func TestCommitFields(t *testing.T) {
	repo := build(t, "tag v1.0.0")
	hash := repo.Commit("feat: orders\n\nWhy.\n\nBREAKING CHANGE: how", nil)
	history := open(t, Options{Dir: repo.Dir})
	got, err := history.Commits(t.Context(), wantBaseline(t, history, "v1.0.0"))
	want := []Commit{{Hash: hash, Subject: "feat: orders", Body: "Why.\n\nBREAKING CHANGE: how", Author: "Maintainer"}}
	if !slices.Equal(got, want) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSquashedReleaseIsNotListedAgain(t *testing.T) {
	repo := build(t, "tag v1.0.0; checkout -b r; add a; add b; tag v2.0.0; checkout main; squash r; add c")
	history := open(t, Options{Dir: repo.Dir})
	wantCommits(t, history, wantBaseline(t, history, "v2.0.0"), "add c")
}

// importCommits numbers commits from 1. They change the packages crm and shop in turn.
func importCommits(repo *gittest.Repo, count int, branch func(int) string, describe func(int) (date int, parents []int)) {
	var stream strings.Builder
	for i := 1; i <= count; i++ {
		date, parents := describe(i)
		fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :%d\ncommitter M <m@example.com> %d +0000\ndata 1\nx\n", branch(i), i, 1_700_000_000+date)
		for n, parent := range parents {
			fmt.Fprintf(&stream, "%s :%d\n", []string{"from", "merge"}[n], parent)
		}
		fmt.Fprintf(&stream, "M 644 inline %s/dbt_project.yml\ndata 6\n%06d\n", []string{"shop", "crm"}[i%2], i)
	}
	repo.GitInput(stream.String(), "fast-import", "--quiet")
}

func TestRangesAgreeWithGit(t *testing.T) {
	const count = 120
	for name, date := range map[string]func(int) int{
		"in order":     func(i int) int { return i },
		"one second":   func(int) int { return 0 },
		"wrong clocks": func(i int) int { return i + i*7%5 },
	} {
		repo, random := gittest.New(t), rand.New(rand.NewPCG(3, 4))
		importCommits(repo, count, func(i int) string { return fmt.Sprint("c", i) }, func(i int) (int, []int) {
			parents := []int{i - 1 - random.IntN(4), i - 5 - random.IntN(30)}[:1+random.IntN(2)]
			return date(i), slices.DeleteFunc(parents, func(parent int) bool { return parent < 1 })
		})
		history := open(t, Options{Dir: repo.Dir})
		reachable := func(branch string) (*commit, []string) {
			hashes := strings.Fields(repo.Git("rev-list", branch))
			c, err := history.graph.commit(plumbing.NewHash(hashes[0]))
			if err != nil {
				t.Fatal(err)
			}
			return c, hashes
		}
		for range 25 {
			head, want := reachable(fmt.Sprint("c", 1+random.IntN(count)))
			base, released := reachable(fmt.Sprint("c", 1+random.IntN(count)))
			want = slices.DeleteFunc(want, func(hash string) bool { return slices.Contains(released, hash) })
			commits, err := history.graph.since(head, base)
			var got []string
			for _, c := range commits {
				got = append(got, c.id.String())
			}
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) || err != nil {
				t.Fatalf("%s: got %d commits, %v; want %d", name, len(got), err, len(want))
			}
		}
	}
}

func longHistory(t testing.TB) *gittest.Repo {
	repo := gittest.New(t, "--bare")
	importCommits(repo, 10_000, func(int) string { return "main" }, func(i int) (int, []int) { return i, nil })
	repo.Git("tag", "v1.0.0", "main~10")
	return repo
}

func TestLongHistoryIsReadOnlyAsFarAsNeeded(t *testing.T) {
	history := open(t, Options{Dir: longHistory(t).Path("shop")})
	wantCommits(t, history, wantBaseline(t, history, "v1.0.0"), "x; x; x; x; x")
	if read := len(history.graph.known); read > 50 {
		t.Errorf("read %d commits", read)
	}
	if all, err := history.Commits(t.Context(), nil); len(all) != 5000 || err != nil {
		t.Errorf("got %d commits, %v", len(all), err)
	}
}

func BenchmarkTenThousandCommits(b *testing.B) {
	dir := longHistory(b).Path("shop")
	for b.Loop() {
		history, err := Open(b.Context(), Options{Dir: dir})
		if err == nil {
			_, err = history.Commits(b.Context(), nil)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
