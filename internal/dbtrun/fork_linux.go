package dbtrun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/dbtship/dbtship/internal/dbtenv"
)

// A server has imported dbt, and forks the workers. forkserver.py describes how it is spoken to.
type server struct {
	// users counts sessions and callers of Warm. The server ends with the last of them.
	users  int
	orders *net.UnixConn
	stop   context.CancelFunc
	// status and output may be read once ended is closed.
	ended  chan struct{}
	status string
	output tail
}

var (
	serversLock sync.Mutex
	servers     = map[dbtenv.Install]*server{}
)

// Warm starts importing dbt, and keeps it ready for every session until release is called.
func Warm(dbt dbtenv.Install) (release func()) {
	if _, release, err := useServer(dbt); err == nil {
		return release
	}
	// The first session meets the same error, and reports it.
	return func() {}
}

func useServer(dbt dbtenv.Install) (s *server, release func(), err error) {
	serversLock.Lock()
	defer serversLock.Unlock()
	if s = servers[dbt]; s == nil {
		if s, err = startServer(dbt); err != nil {
			return nil, nil, err
		}
		servers[dbt] = s
	}
	s.users++
	return s, sync.OnceFunc(func() {
		serversLock.Lock()
		defer serversLock.Unlock()
		if s.users--; s.users == 0 {
			delete(servers, dbt)
			s.stop()
			<-s.ended
		}
	}), nil
}

func startServer(dbt dbtenv.Install) (*server, error) {
	orders, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	ctx, stop := context.WithCancel(context.Background())
	s := &server{orders: orders, stop: stop, ended: make(chan struct{})}
	command, sources := python(ctx, dbt, "forkserver")
	command.Stdin, command.Stderr, command.ExtraFiles = bytes.NewReader(sources), &s.output, []*os.File{theirs}
	// If dbtship is killed, the server lives long enough to kill its workers' descendants.
	command.SysProcAttr.Pdeathsig = syscall.SIGTERM
	if err := command.Start(); err != nil {
		stop()
		return nil, errors.Join(err, orders.Close())
	}
	go func() {
		_ = command.Wait()
		_ = orders.Close()
		s.status = command.ProcessState.String()
		close(s.ended)
	}()
	return s, nil
}

func startWorker(dbt dbtenv.Install) (*worker, error) {
	s, release, err := useServer(dbt)
	if err != nil {
		return nil, err
	}
	sockets, err := s.order()
	if err != nil {
		release()
		return nil, err
	}
	channel, printed, lifeline := sockets[0], sockets[1], sockets[2]
	var output tail
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(&output, printed) })

	return &worker{requests: channel, replies: channel, end: sync.OnceValues(func() (string, string) {
		defer release()
		_ = lifeline.CloseWrite()
		answer, _ := io.ReadAll(lifeline)
		// A descendant that left the process group may keep the output open.
		_ = printed.SetReadDeadline(time.Now().Add(time.Second))
		reading.Wait()
		closeAll(sockets)
		code, err := strconv.Atoi(string(answer))
		if err != nil {
			s.stop()
			<-s.ended
			return s.status, s.output.String()
		}
		return describe(syscall.WaitStatus(code)), output.String()
	})}, nil
}

// order asks for a worker, and returns its channel, its output and its lifeline.
func (s *server) order() (sockets []*net.UnixConn, err error) {
	var descriptors []int
	for range 3 {
		ours, theirs, err := socketPair()
		if err != nil {
			closeAll(sockets)
			return nil, err
		}
		defer func() { _ = theirs.Close() }()
		sockets, descriptors = append(sockets, ours), append(descriptors, int(theirs.Fd()))
	}
	// If the server has ended, the sockets are at their end too, and the first call says why.
	_, _, _ = s.orders.WriteMsgUnix([]byte{0}, syscall.UnixRights(descriptors...), nil)
	return sockets, nil
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "dbt"), os.NewFile(uintptr(pair[1]), "dbt")
	defer func() { _ = file.Close() }()
	connection, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return connection.(*net.UnixConn), theirs, nil
}

func closeAll(sockets []*net.UnixConn) {
	for _, socket := range sockets {
		_ = socket.Close()
	}
}

func describe(status syscall.WaitStatus) string {
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return fmt.Sprint("exit status ", status.ExitStatus())
}
