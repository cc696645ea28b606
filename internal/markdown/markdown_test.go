package markdown_test

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/dbtship/dbtship/internal/markdown"
)

func render(t *testing.T, source string) string {
	t.Helper()
	var out strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// markupSoup gives seeded texts made of what Markdown reacts to.
func markupSoup() []string {
	pieces := []string{
		"a", "b_c", " ", "\n", "\r", "\t", "\x1b", "*", "**", "_", "`", "```", "~~", "|", `\`, "#", "- ", "+", "1. ", "2)", "=", ">",
		"<b>", "<!--", "[x](y)", "![", "[ ] ", "&amp;", "@team", "a@example.com", "https://example.com", "www.example.com", "$", "é",
	}
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 3000)
	for i := range texts {
		for range 1 + random.IntN(6) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

func TestTextStaysText(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	// Backticks that became code, and the spaces that pad them, are the only characters that may go.
	essence := strings.NewReplacer("`", "", " ", "", "\n", "", "\u200b", "").Replace
	for _, text := range markupSoup() {
		if markdown.OneLine(text) == "" {
			continue
		}
		const table = "<table><thead><tr><th></th></tr></thead><tbody><tr><td></td></tr></tbody></table>"
		for _, c := range []struct{ source, tags string }{
			{markdown.Message(text), "<p></p>"},
			{markdown.List([]string{markdown.Message(text)}), "<ul><li></li></ul>"},
			{markdown.Code(text), "<p></p>"},
			{markdown.Table([]string{""}, [][]string{{markdown.Cell(text)}}), table},
			{markdown.Table([]string{""}, [][]string{{markdown.CodeCell(text)}}), table},
			{markdown.Fence("", text), "<pre></pre>"},
		} {
			page := strings.NewReplacer("<code>", "", "</code>", "").Replace(render(t, c.source))
			tags, shown := strings.Join(tag.FindAllString(page, -1), ""), html.UnescapeString(tag.ReplaceAllString(page, ""))
			if tags != c.tags || essence(shown) != essence(markdown.OneLine(text)) {
				t.Fatalf("%q written as %q renders as %q", text, c.source, page)
			}
		}
	}
}

func TestMessage(t *testing.T) {
	for text, want := range map[string]string{
		"Removed `a_b` from order_items (#12).": "Removed `a_b` from order_items (#12).",
		"1.2.0 is out":                          "1.2.0 is out",
		"thanks @team and `@kept`":              "thanks @&#8203;team and `@kept`",
		"an odd ` tick":                         "an odd \\` tick",
		"$x$\u202e\u2028y":                      `\$x\$ y`,
	} {
		if got := markdown.Message(text); got != want {
			t.Errorf("Message(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestDocumentLeavesOutWhatIsEmpty(t *testing.T) {
	var doc markdown.Document
	doc.Section("Empty", markdown.List(nil), markdown.Table([]string{"a"}, nil))
	doc.Section("Full", "", markdown.List([]string{"a", "b"}))
	if got, want := doc.String(), "### Full\n\n- a\n- b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
