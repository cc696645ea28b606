package hub

import "testing"

func TestOnlyPublicGitHubHoldsHubcap(t *testing.T) {
	for address, want := range map[string]bool{
		"https://api.github.com/": true, "http://127.0.0.1:80/api/v3/": true,
		"https://git.invalid/api/v3/": false, "https://api.github.com.invalid/": false,
	} {
		if isPublicGitHub(address) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
