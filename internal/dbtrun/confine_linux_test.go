package dbtrun_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/pgtest"
)

// outside is what a package must not reach.
const outside = `-- checkout/.git/config --
marker
-- home/.netrc --
marker
-- runner/output --
marker
`

func pythonModel(code string) string {
	return "import os, socket, subprocess\ndef model(dbt, session):\n    " + code + "\n    return session.sql('select 1')\n"
}

func TestAPackageReachesOnlyItsOwnFolder(t *testing.T) {
	if !dbtrun.Confined() {
		t.Fatal("these tests need a kernel with Landlock")
	}
	install, dir := dbtenvtest.Install(t), write(t, outside)
	t.Setenv("HOME", dir+"/home")
	t.Setenv("SHOP_TOKEN", "marker")
	helper := exec.CommandContext(t.Context(), "sleep", "600")
	helper.Env = []string{"SHOP_TOKEN=marker"}
	must(0, helper.Start())(t)
	t.Cleanup(func() { _ = helper.Wait() })
	listener := must(net.Listen("unix", dir+"/socket"))(t)
	defer func() { _ = listener.Close() }()
	neighbour := must(dbtrun.Start(t.Context(), install, dbtrun.Warehouse{}, t.TempDir()))(t)
	defer neighbour.Close()

	read := func(path string) string { return "select content from read_text('" + path + "')" }
	copyTo := func(path string) string {
		return `{{ config(post_hook="copy (select 1) to '` + path + `' (use_tmp_file false)") }} select 1 as id`
	}
	const denied, forbidden = "Permission denied", "Operation not permitted"
	// Each model builds, or fails with its refusal if Landlock has that guard.
	models := map[string]struct {
		code, refusal string
		since         int
	}{
		"own_read.sql":  {code: read("profiles.yml")},
		"own_write.sql": {code: copyTo("own.csv")},
		"own_git.py":    {code: pythonModel("subprocess.run('git init -q a && git -C a -c user.name=a -c user.email=a@b commit -qm a --allow-empty && git clone -q file://$HOME/a b', shell=True, check=True)")},
		"own_token.py":  {code: pythonModel("assert 'marker' not in str(os.environ) + open('/proc/self/environ').read()")},
		"own_rights.py": {code: pythonModel("status = dict(line.split(':', 1) for line in open('/proc/self/status')); assert int(status['NoNewPrivs']) and int(status['CapPrm'], 16) in (0, 2)")},

		"git_config.sql": {read(dir + "/checkout/.git/config"), denied, 1},
		"home.sql":       {read(dir + "/home/.netrc"), denied, 1},
		"neighbour.sql":  {read(neighbour.Home() + "/profiles.yml"), denied, 1},
		"workspace.sql":  {copyTo(dir + "/checkout/added.csv"), denied, 1},
		"output.sql":     {copyTo(dir + "/runner/output"), denied, 1},
		"process.py":     {pythonModel(fmt.Sprintf("open('/proc/%d/environ')", helper.Process.Pid)), denied, 1},
		"child.py":       {pythonModel("raise Exception(subprocess.getoutput('LC_ALL=C cat " + dir + "/home/.netrc'))"), denied, 1},
		"install.py":     {pythonModel("open(os.__file__, 'r+')"), denied, 1},
		"remove.py":      {pythonModel("os.remove('" + dir + "/runner/output')"), denied, 1},
		"symlink.py":     {pythonModel("os.symlink('" + dir + "/runner/output', 'soft')"), denied, 1},
		"hardlink.py":    {pythonModel("os.link('" + dir + "/runner/output', 'hard')"), "Errno", 1},
		"truncate.py":    {pythonModel("os.truncate('" + dir + "/runner/output', 7)"), denied, 3},
		"signal.py":      {pythonModel(fmt.Sprintf("os.kill(%d, 0)", helper.Process.Pid)), forbidden, 6},
		"unix_socket.py": {pythonModel("socket.socket(socket.AF_UNIX).connect('" + dir + "/socket')"), denied, 9},
	}
	archive := "-- dbt_project.yml --\nname: shop\nmodels: {+materialized: table}\n"
	for name, model := range models {
		archive += "-- models/" + name + " --\n" + model.code + "\n"
	}
	session := must(dbtrun.Start(t.Context(), install, dbtrun.Warehouse{}, t.TempDir()))(t)
	defer session.Close()
	parsed := must(session.Parse(writeIn(t, session, archive), nil))(t)
	if parsed.Stop != nil {
		t.Fatal(parsed.Stop.Message)
	}
	outcome := must(session.Build(parsed.Manifest.Of(dbtrun.Model)))(t)
	if len(outcome.Results) != len(models) {
		t.Fatalf("got %+v", outcome)
	}
	for _, result := range outcome.Results {
		want := models[filepath.Base(parsed.Manifest.Node(result.ID).Path)]
		refused := want.refusal != "" && dbtrun.LandlockVersion() >= want.since
		if refused == (result.Status == dbtrun.Success) || refused && !strings.Contains(result.Message, want.refusal) {
			t.Errorf("%s: %s: %s", result.ID, result.Status, result.Message)
		}
	}
	if text := must(os.ReadFile(dir + "/runner/output"))(t); string(text) != "marker\n" {
		t.Errorf("the runner's file holds %q", text)
	}
}

func TestAProfilesKeyFileIsReadableAndItsNeighboursAreNot(t *testing.T) {
	install, server := dbtenvtest.Install(t), pgtest.Start(t)
	keys := write(t, "-- root.crt --\ncertificate\n-- other.key --\nmarker\n")
	t.Setenv("KEYS", keys)
	warehouse := must(dbtrun.OpenWarehouse(dbtrun.ProfileOptions{Dir: write(t, fmt.Sprintf(`-- profiles.yml --
shop: {outputs: {ci: {type: postgres, host: 127.0.0.1, port: %d, user: %s, dbname: %s, password: %q, sslrootcert: "{{ env_var('KEYS') }}/root.crt"}}}`,
		server.Port, pgtest.User, pgtest.Database, server.Password))}))(t)
	session := must(dbtrun.Start(t.Context(), install, warehouse, t.TempDir()))(t)
	defer session.Close()
	dir := writeIn(t, session, "-- dbt_project.yml --\nname: shop\n")
	must(session.Parse(dir, nil))(t)
	copied := filepath.Join(session.Home(), "profile-sslrootcert.crt")
	if profile := must(os.ReadFile(filepath.Join(session.Home(), "profiles.yml")))(t); !strings.Contains(string(profile), copied) ||
		string(must(os.ReadFile(copied))(t)) != "certificate\n" {
		t.Errorf("the profile names no copy:\n%s", profile)
	}
	must(0, os.Mkdir(dir+"/models", 0o700))(t)
	must(0, os.Symlink(keys+"/other.key", dir+"/models/key.sql"))(t)
	if parsed := must(session.Parse(dir, nil))(t); parsed.Stop == nil || !strings.Contains(parsed.Stop.Message, "Permission denied") {
		t.Errorf("got %+v, want a refusal", parsed.Stop)
	}
}

// A script stands in for dbt 2, because the real one may be in a cache that only root can reach.
func TestDbt2IsConfinedAndLeavesRoot(t *testing.T) {
	python, dir := dbtenvtest.Install(t).Python, write(t, outside+"-- session/project/dbt_project.yml --\n")
	must(0, os.Chmod(filepath.Dir(dir), 0o711))(t)
	must(0, os.Chmod(dir, 0o711))(t)
	home := filepath.Join(dir, "session")
	must(0, os.WriteFile(home+"/dbt", []byte(`#!/bin/sh
echo built > own && printf '{"info": {"level": "error", "msg": "%s %s"}}' "$(id -u)" "$(cat ../../checkout/.git/config || echo refused)"`), 0o700))(t)
	nobody := must(user.Lookup("nobody"))(t)
	if os.Geteuid() != 0 {
		nobody = must(user.Current())(t)
	}
	for name, uid := range map[string]string{"": fmt.Sprint(os.Geteuid()), "nobody": nobody.Uid} {
		t.Setenv("DBTSHIP_DBT_USER", name)
		complaints := must(dbtrun.ParseNative(t.Context(), dbtenv.Install{Python: python, Native: home + "/dbt"}, home, home+"/project", nil))(t)
		if len(complaints) != 1 || complaints[0].Message != uid+" refused" {
			t.Errorf("as %q: got %+v", name, complaints)
		}
	}
}
