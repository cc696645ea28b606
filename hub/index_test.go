package hub_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/github"
)

const index = "{\n    \"Beta\" : [\n        \"one\",\n        \"two\"\n    ],\n    \"able\": [\n        \"x\"\n    ]\n}\n"

func TestAnEntryIsLaidOutLikeItsNeighbour(t *testing.T) {
	for name, edit := range map[string][2]string{
		"beta/ONE":   {"", ""},
		"beta/a":     {`"one"`, "\"a\",\n        \"one\""},
		"beta/three": {`"two"`, "\"three\",\n        \"two\""},
		"able/y":     {`"x"`, "\"x\",\n        \"y\""},
		"Zed/z":      {`"able"`, "\"Zed\": [\n        \"z\"\n    ],\n    \"able\""},
		"acme/z":     {"]\n}", "],\n    \"acme\": [\n        \"z\"\n    ]\n}"},
	} {
		repo, _ := github.ParseRepo(name)
		for _, newline := range []string{"\n", "\r\n"} {
			x, _ := hub.ParseIndex([]byte(strings.ReplaceAll(index, "\n", newline)))
			if got, want := x.With(repo), strings.ReplaceAll(strings.Replace(index, edit[0], edit[1], 1), "\n", newline); got != want {
				t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
			}
		}
	}
	for _, text := range []string{"", "null", "[]", `{"a": null}`, `{"a": [null]}`, `{"a": [1]}`, "{} {}", strings.Repeat("[", 1e6)} {
		if _, err := hub.ParseIndex([]byte(text)); err == nil {
			t.Errorf("%.20q was accepted", text)
		}
	}
}

// checkEdit asserts that the edit is one insertion, of the entry and its comma, where a JSON reader sees it.
func checkEdit(t *testing.T, before string, x *hub.Index, repo github.Repo) {
	lists := func(text string) (listed bool, count int) {
		var owners map[string][]string
		if err := json.Unmarshal([]byte(text), &owners); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for owner, names := range owners {
			count += len(names)
			listed = listed || strings.EqualFold(owner, repo.Owner) && slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, repo.Name) })
		}
		return listed, count
	}
	after := x.With(repo)
	was, old := lists(before)
	is, count := lists(after)
	if !is || was && after != before || !was && count != old+1 {
		t.Fatalf("%s in %q gave %q", repo, before, after)
	}
	entries := []string{"", `"` + repo.Name + `"`, `"` + repo.Owner + `":["` + repo.Name + `"]`}
	for at, size := 0, len(after)-len(before); at <= len(before); at++ {
		added := strings.Join(strings.Fields(after[at:at+size]), "")
		if after[:at]+after[at+size:] == before && slices.Contains(entries, strings.Trim(added, ",")) {
			return
		}
	}
	t.Fatalf("%s in %q changed more: %q", repo, before, after)
}

func TestAnEditAddsOnlyTheEntry(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := func() string { return pick("a", "A", "b", "B-2", "m", "z_9") }
	gap := func() string { return pick("", " ", "\n    ", "\r\n\t", " \n\n  ") }
	some := func(item func() string) string {
		items := make([]string, random.IntN(4))
		for i := range items {
			items[i] = gap() + item() + gap()
		}
		return strings.Join(items, ",") + gap()
	}
	quoted := func() string { return `"` + pick(name(), name(), `\u0061`, `]\"},`) + `"` }
	for range 3000 {
		text := gap() + "{" + some(func() string { return quoted() + gap() + ":" + gap() + "[" + some(quoted) + "]" }) + "}" + gap()
		x, err := hub.ParseIndex([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		checkEdit(t, text, x, github.Repo{Owner: name(), Name: name()})
	}
}

func FuzzIndex(f *testing.F) {
	f.Add(index, "beta/new")
	f.Add(`{"a":["x"],"a":[]}`, "A/x")
	f.Fuzz(func(t *testing.T, text, name string) {
		repo, nameErr := github.ParseRepo(name)
		if x, err := hub.ParseIndex([]byte(text)); err == nil && nameErr == nil {
			checkEdit(t, text, x, repo)
		}
	})
}
