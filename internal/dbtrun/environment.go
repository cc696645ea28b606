package dbtrun

import (
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"
)

// environment is all that dbt, and so the package's code, learns of the
// user's. Only what Python needs in order to start is passed on.
func environment(home string) []string {
	env := []string{"DBT_SEND_ANONYMOUS_USAGE_STATS=false", "DO_NOT_TRACK=1", "TZ=UTC"}
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"} {
		env = append(env, name+"="+home)
	}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Profile names the generated profile, which takes the place of a project's own.
const Profile = "dbtship"

func writeProfile(home string) error {
	type mapping = map[string]any
	profile, err := yaml.Marshal(mapping{Profile: mapping{
		"target": "duckdb",
		"outputs": mapping{"duckdb": mapping{
			"type":    "duckdb",
			"path":    ":memory:",
			"schema":  "main",
			"threads": 1,
			"config_options": mapping{
				"autoinstall_known_extensions": false,
				// An explicit INSTALL then looks in a folder that does not exist.
				"custom_extension_repository": "./no-extensions",
				// Other runs use the other cores, and rows come in one order.
				"threads": 1,
			},
		}},
	}})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "profiles.yml"), profile, 0o600)
}
