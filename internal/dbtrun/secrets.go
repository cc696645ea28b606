package dbtrun

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// An envReader finds the environment variables and the secrets in a target's settings.
type envReader struct {
	// call matches env_var with a literal name, and the default if that is a literal too.
	call, secretName *regexp.Regexp
	// variables are NAME=value.
	variables, secrets []string
	// fault completes a sentence about the target.
	fault string
}

func newEnvReader() *envReader {
	return &envReader{
		call:       regexp.MustCompile(`\benv_var\s*\(\s*(?:var\s*=\s*)?["']([^"'=]+)["']\s*([,)])(?:\s*(?:default\s*=\s*)?["']([^"']*)["'])?`),
		secretName: regexp.MustCompile(`(?i)pass|pwd|secret|token$|key$|key_id$|credential|connection_string|authorization`),
	}
}

// render evaluates a name, which is plain text or one call of env_var.
func (e *envReader) render(text string) string {
	match := e.call.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	if value, set := os.LookupEnv(match[1]); set {
		return value
	}
	return match[3]
}

func (e *envReader) scan(key string, node *yaml.Node) {
	for i, child := range node.Content {
		switch {
		case node.Kind != yaml.MappingNode:
			e.scan(key, child)
		case i%2 == 1:
			e.scan(node.Content[i-1].Value, child)
		}
	}
	secret := e.secretName.MatchString(key)
	calls := e.call.FindAllStringSubmatch(node.Value, -1)
	if len(calls) < strings.Count(node.Value, "env_var(") {
		e.fault = "computes the name of an environment variable in `" + key + "`; write the name out, since dbt is given only those that are named"
	}
	if secret && len(calls) == 0 && node.Tag != "!!bool" && node.Tag != "!!null" {
		e.secrets = append(e.secrets, node.Value)
	}
	for _, call := range calls {
		name, hasDefault := call[1], call[2] == ","
		value, set := os.LookupEnv(name)
		switch {
		case set:
			e.variables = append(e.variables, name+"="+value)
		case hasDefault:
			value = call[3]
		default:
			e.fault = "needs the environment variable " + name + "; set it"
		}
		if secret || e.secretName.MatchString(name) {
			e.secrets = append(e.secrets, value)
		}
	}
}

// secretPattern matches every secret and each line of one, or is nil when there is none.
func (e *envReader) secretPattern() *regexp.Regexp {
	// A password such as "dbt" is also part of other words, which must stay readable.
	const short = 12
	plainWord := regexp.MustCompile(`^\w+$`)
	lines := strings.Split(strings.ToValidUTF8(strings.Join(e.secrets, "\n"), "\n"), "\n")
	slices.SortFunc(lines, func(a, b string) int { return len(b) - len(a) })
	var patterns []string
	for _, line := range lines {
		switch line = strings.TrimSpace(line); {
		case len(line) < short && plainWord.MatchString(line):
			patterns = append(patterns, `\b`+line+`\b`)
		case len(line) > 2:
			patterns = append(patterns, regexp.QuoteMeta(line))
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}
