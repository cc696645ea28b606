package githubtest

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// A Fault is what goes wrong with one request.
type Fault string

// The faults. After the first two the request has had no effect, and after the others it has.
const (
	ServerError Fault = "a 500"
	RateLimit   Fault = "a rate limit"
	LostReply   Fault = "a lost reply"
	// Killed also cuts off every later request until Heal, so that the client cannot tidy up.
	Killed Fault = "a killed client"
)

type faults struct {
	pending map[int]Fault
	dead    bool
	onDeath func()
}

func (f *faults) at(n int) Fault {
	defer delete(f.pending, n)
	return f.pending[n]
}

func (f *faults) die() {
	f.dead = true
	if f.onDeath != nil {
		f.onDeath()
	}
}

// rateLimited takes turns with the two statuses, and asks for no wait, to keep tests quick.
func rateLimited(n int) reply {
	r := refuse([]int{http.StatusForbidden, http.StatusTooManyRequests}[n%2], "You have exceeded a secondary rate limit.")
	r.header = map[string]string{"Retry-After": "0"}
	return r
}

// Inject makes the nth of the Requests from now fail; 1 is the next.
func (s *Server) Inject(n int, fault Fault) {
	defer s.lock()()
	if s.faults.pending == nil {
		s.faults.pending = map[int]Fault{}
	}
	s.faults.pending[len(s.requests)+n] = fault
}

// Heal ends all faults, and fails the test if one never struck.
func (s *Server) Heal() {
	defer s.lock()()
	for n, fault := range s.faults.pending {
		s.t.Errorf("githubtest: request %d, which was to meet %s, never came", n, fault)
	}
	s.faults = faults{}
}

// A Trial is an operation on a GitHub of its own.
type Trial struct {
	Server *Server
	// Run's context is cancelled when the client is killed.
	Run func(context.Context) error
	// Check asserts the end state.
	Check func()
}

// EachFault runs a fresh trial without faults, and then one for each of its requests and
// each fault. Whatever becomes of that run, a second must succeed and pass the check.
func EachFault(t *testing.T, setUp func(*testing.T) Trial) {
	t.Helper()
	clean := setUp(t)
	before := len(clean.Server.Requests())
	if err := clean.Run(t.Context()); err != nil {
		t.Fatalf("without a fault: %v", err)
	}
	requests := clean.Server.Requests()[before:]
	if clean.Check(); t.Failed() || len(requests) == 0 {
		t.Fatalf("without a fault, the requests were %q", requests)
	}
	for i, request := range requests {
		for _, fault := range []Fault{ServerError, RateLimit, LostReply, Killed} {
			t.Run(fmt.Sprintf("%d %s meets %s", i+1, strings.ReplaceAll(request, "/", " "), fault), func(t *testing.T) {
				trial := setUp(t)
				ctx, kill := context.WithCancel(t.Context())
				defer kill()
				trial.Server.faults.onDeath = kill
				trial.Server.Inject(i+1, fault)
				first := trial.Run(ctx)
				trial.Server.Heal()
				if err := trial.Run(t.Context()); err != nil {
					t.Fatalf("the rerun failed: %v\nthe first run ended with: %v", err, first)
				}
				trial.Check()
			})
		}
	}
}
