package dbtrun

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"

	"gopkg.in/yaml.v3"
)

// Profile names the generated profile, which takes the place of a project's own.
const Profile = "dbtship"

type mapping = map[string]any

// A Warehouse is where dbt builds. The zero value is an in-memory DuckDB for each session.
type Warehouse struct {
	adapter string
	// target is its name, label names it for the user, and settings are as written, Jinja included.
	target, label string
	settings      mapping
	// env holds the variables that the settings read.
	env     []string
	secrets *regexp.Regexp
	// paths holds the settings that are absolute paths.
	paths map[string]string
}

// Adapter is dbt's name for the warehouse's type, such as "duckdb" or "postgres".
func (w Warehouse) Adapter() string { return cmp.Or(w.adapter, "duckdb") }

// InMemory reports whether this is the built-in DuckDB, and not a warehouse of the user's.
func (w Warehouse) InMemory() bool { return w.adapter == "" }

// Redact hides the target's secrets. A Session applies it to every message, statement and value that it returns.
func (w Warehouse) Redact(text string) string {
	if w.secrets == nil {
		return text
	}
	return w.secrets.ReplaceAllLiteralString(text, "*****")
}

func (s *Session) writeProfile() error {
	settings := mapping{
		"type":    "duckdb",
		"path":    ":memory:",
		"schema":  "main",
		"threads": 1,
		"config_options": mapping{
			"autoinstall_known_extensions": false,
			// An explicit INSTALL then looks in a folder that does not exist.
			"custom_extension_repository": "./no-extensions",
			// An endless query must not fill the disk.
			"max_temp_directory_size": "4GB",
			// Other runs use the other cores, and rows come in one order.
			"threads": 1,
		},
	}
	if !s.warehouse.InMemory() {
		settings = maps.Clone(s.warehouse.settings)
		settings["schema"] = s.schema
		if err := s.warehouse.copyKeyFiles(s.home, settings); err != nil {
			return err
		}
	}
	if s.warehouse.adapter == "postgres" {
		// The clean-up finds the session's connections by this name.
		settings["application_name"] = s.schema
	}
	return writeProfile(s.home, cmp.Or(s.warehouse.target, "duckdb"), settings)
}

func writeProfile(home, target string, settings mapping) error {
	profile, err := yaml.Marshal(mapping{Profile: mapping{"target": target, "outputs": mapping{target: settings}}})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "profiles.yml"), profile, 0o600)
}
