package dbtrun

// InstallFromGit runs `dbt deps` in the project at dir, which declares only git repositories on disk.
// What those declare in turn is read, but fetched only if it is local. The Stop is nil when all went well.
func (s *Session) InstallFromGit(dir string) (*Stop, error) {
	s.flags = []string{"--project-dir", dir, "--profiles-dir", s.home}
	var outcome Outcome
	err := s.Call("gitinstall.install", request{Args: s.commandLine("deps")}, &outcome)
	return outcome.Stop, err
}
