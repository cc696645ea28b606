package history

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A login is one way to reach the remote. All of it goes to git through the
// environment, so that no secret is in an argument list or in the cache.
type login struct {
	settings [][2]string
	env      []string
}

func (l login) set(key, value string) login {
	l.settings = append(slices.Clip(l.settings), [2]string{key, value})
	return l
}

// withPassword answers one server's challenge. Unlike an extra header, a
// credential helper is not used for a host that the server redirects to. The
// user's helpers are switched off for that server, or they would store the password.
func (l login) withPassword(server *url.URL, user, password string) login {
	const helper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$DBTSHIP_GIT_USER" "$DBTSHIP_GIT_PASSWORD"; }; f`
	key := "credential." + server.Scheme + "://" + server.Host + ".helper"
	l.env = append(slices.Clip(l.env), "DBTSHIP_GIT_USER="+user, "DBTSHIP_GIT_PASSWORD="+password)
	return l.set(key, "").set(key, helper)
}

// environ adds the settings to those that the environment already gives git.
func (l login) environ() []string {
	env := append([]string{"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never"}, l.env...)
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, setting := range l.settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// findLogins returns the checkout's own way in, and then the token's.
func (o *origin) findLogins(ctx context.Context) ([]login, error) {
	common, err := o.checkoutSettings(ctx)
	if err != nil {
		return nil, err
	}
	address := parseAddress(o.url)
	return append(ownLogins(common, o.url, address), o.tokenLogin(common, address)...), nil
}

// ownLogins takes credentials out of the URL, which git passes to its helper as an argument.
func ownLogins(common login, written string, address *url.URL) []login {
	if !isWeb(address) || address.User == nil {
		return []login{common.set("remote.origin.url", written)}
	}
	bare := *address
	bare.User = nil
	own, user := common.set("remote.origin.url", bare.String()), address.User.Username()
	if password, ok := address.User.Password(); ok {
		return []login{own.withPassword(address, user, password)}
	}
	// A name alone is an account for the user's helper, or a token.
	return []login{own.set("credential.username", user), own.withPassword(address, user, "")}
}

// tokenLogin is empty unless the remote is on the GitHub server.
func (o *origin) tokenLogin(common login, address *url.URL) []login {
	server := parseAddress(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com"))
	if o.opts.Token == "" || address == nil || !isWeb(server) || !strings.EqualFold(address.Hostname(), server.Hostname()) {
		return nil
	}
	if isWeb(address) && (address.Scheme != server.Scheme || address.Port() != server.Port()) {
		return nil
	}
	target := url.URL{Scheme: server.Scheme, Host: server.Host, Path: address.Path}
	// An expired header of the checkout's would stand in the token's way.
	withToken := common.set("remote.origin.url", target.String()).set("http."+target.String()+".extraheader", "")
	return []login{withToken.withPassword(server, "x-access-token", o.opts.Token)}
}

// checkoutSettings copies how the checkout reaches its remote. Git reads them,
// since go-git does not follow the includes that actions/checkout writes.
func (o *origin) checkoutSettings(ctx context.Context) (login, error) {
	out, err := gitstore.Command(ctx, o.checkout.GitDir, "config", "--list", "--includes", "--show-scope", "-z").Output()
	if err != nil {
		return login{}, fmt.Errorf("git cannot read the checkout's settings: %w", err)
	}
	// No housekeeping may outlive the lock, and a stalled transfer must end.
	l := login{}.set("gc.auto", "0").set("maintenance.auto", "false").set("core.hooksPath", os.DevNull).
		set("fetch.unpackLimit", "1").set("http.lowSpeedLimit", "1").set("http.lowSpeedTime", "60")
	ownSSH := os.Getenv("GIT_SSH") != ""
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		section, _, _ := strings.Cut(key, ".")
		ownSSH = ownSSH || key == "core.sshcommand"
		aboutAccess := section == "http" || section == "credential" || section == "url" || key == "core.sshcommand"
		if aboutAccess && (fields[0] == "local" || fields[0] == "worktree") {
			l = l.set(key, value)
		}
	}
	if !ownSSH {
		l = l.set("core.sshCommand", "ssh -o BatchMode=yes")
	}
	return l, nil
}

// run runs a git command that talks to the remote, in the cache's repository.
// The login that works is the first to be tried next time.
func (o *origin) run(ctx context.Context, input string, args ...string) (out string, err error) {
	if o.logins == nil {
		if o.logins, err = o.findLogins(ctx); err != nil {
			return "", err
		}
	}
	var complaint strings.Builder
	for i, l := range o.logins {
		complaint.Reset()
		cmd := gitstore.Command(ctx, o.cacheDir, args...)
		cmd.Env = append(cmd.Env, l.environ()...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
		var printed []byte
		if printed, err = cmd.Output(); err == nil {
			o.logins = o.logins[i:]
			return string(printed), nil
		}
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("its remote %s did not answer: %w", o.name, ctx.Err())
	}
	return "", fmt.Errorf("git cannot fetch from its remote %s (%q)", o.name, o.redact(cmp.Or(complaint.String(), err.Error())))
}

// redact shortens git's complaint, which may quote the server, and hides secrets in it.
func (o *origin) redact(text string) string {
	const longest = 400
	secrets := []string{o.opts.Token, base64.StdEncoding.EncodeToString([]byte("x-access-token:" + o.opts.Token))}
	if address := parseAddress(o.url); isWeb(address) && address.User != nil {
		password, _ := address.User.Password()
		secrets = append(secrets, cmp.Or(password, address.User.Username()))
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	return text[:min(len(text), longest)]
}
