package dbtrun

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// path returns the absolute path that a setting holds, or "".
func (e *envReader) path(value string) string {
	value = regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllStringFunc(value, e.render)
	if !filepath.IsAbs(value) {
		return ""
	}
	return value
}

// copyKeyFiles points the settings at copies in home. A confined dbt can read
// neither the folders of the originals nor, as another user, the files themselves.
func (w Warehouse) copyKeyFiles(home string, settings mapping) error {
	namesFile := regexp.MustCompile(`^\w*(file|path|cert|key|crl)\w*$`)
	for key, path := range w.paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !namesFile.MatchString(key) {
			continue
		}
		copied := filepath.Join(home, "profile-"+key+filepath.Ext(path))
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(copied, text, 0o600)
		}
		if err != nil {
			return fmt.Errorf("copy the `%s` of %s: %w", key, w.label, err)
		}
		settings[key] = copied
	}
	return nil
}
