package dbtrun

import "os"

// environment is all that dbt, and so the package's code, learns of the
// user's. Only what Python needs in order to start is passed on.
func environment(home string) []string {
	env := []string{"DBT_SEND_ANONYMOUS_USAGE_STATS=false", "DO_NOT_TRACK=1", "TZ=UTC"}
	// The system's git settings may hold a token, and git stops if it cannot read them.
	env = append(env, "GIT_CONFIG_NOSYSTEM=1")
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
