package dbtrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtenv"
)

// systemFiles are named one by one, because /etc and /proc also hold secrets.
var systemFiles = strings.Fields(`
	/etc/ld.so.cache /etc/passwd /etc/group /etc/os-release /etc/debian_version /etc/mime.types /etc/locale.alias
	/etc/localtime /etc/timezone
	/etc/resolv.conf /etc/hosts /etc/host.conf /etc/nsswitch.conf /etc/gai.conf /etc/services /etc/protocols /etc/krb5.conf
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/crypto-policies
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/odbcinst.ini
	/dev/zero /dev/random /dev/urandom
	/proc/self /proc/cpuinfo /proc/meminfo /proc/stat /proc/sys/vm /proc/sys/crypto
	/sys/devices/system/cpu /sys/fs/cgroup /sys/kernel/mm/transparent_hugepage`)

// nameServices hold the sockets through which the C library finds hosts and users.
var nameServices = []string{"/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes"}

// programs returns the folders of the system's programs, of dbt, of its Python and of git.
func programs(dbt dbtenv.Install) []string {
	folders := []string{"/usr/share", "/usr/local/share", "/nix/store", "/home/linuxbrew/.linuxbrew/Cellar"}
	prefixes := []string{"/", "/usr", "/usr/local"}
	git, _ := exec.LookPath("git")
	for _, program := range []string{dbt.Python, basePython(dbt.Python), git} {
		if target, err := filepath.EvalSymlinks(program); err == nil && filepath.IsAbs(program) {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(program)), filepath.Dir(filepath.Dir(target)))
		}
	}
	// A whole prefix would be too much: it may be the user's home, or hold the checkout, as /usr does /usr/src/app.
	for _, prefix := range prefixes {
		for _, name := range strings.Fields("bin sbin lib lib32 lib64 libexec pyvenv.cfg ssl/cacert.pem ssl/openssl.cnf share/zoneinfo share/git-core") {
			folders = append(folders, filepath.Join(prefix, name))
		}
	}
	return slices.DeleteFunc(append(folders, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...),
		func(folder string) bool { return !filepath.IsAbs(folder) })
}

// basePython returns the interpreter that a virtual environment was made from, of which it may hold only a copy.
func basePython(python string) string {
	settings, _ := os.ReadFile(filepath.Join(python, "..", "..", "pyvenv.cfg"))
	for line := range strings.Lines(string(settings)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			return filepath.Join(strings.TrimSpace(value), "python3")
		}
	}
	return ""
}

// socketFolders returns where the target may have its socket: in the folder that is its host, or where Postgres puts it.
func (w Warehouse) socketFolders() []string {
	if host := w.paths["host"]; host != "" {
		return []string{host}
	}
	if w.adapter == "postgres" {
		return []string{"/run/postgresql"}
	}
	return nil
}
