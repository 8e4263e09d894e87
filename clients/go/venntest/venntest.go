// Package venntest gives a test a Venn server of its own.
package venntest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
)

// Runs a command, and kills it when its input closes, as that does even if the test times out.
const tether = `exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec "$@" 2>&1`

const startTimeout = 30 * time.Second

// A Server runs until its test has ended.
type Server struct {
	Addr  string
	Redis *redis.Client
	Venn  *venn.Client

	t    testing.TB
	stop func()
}

// Start starts an empty server on a free port of 127.0.0.1, with any further flags. The program is
// $VENN_SERVER, or else the venn-server on the PATH.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	binary, err := exec.LookPath(cmp.Or(os.Getenv("VENN_SERVER"), "venn-server"))
	if err != nil {
		t.Fatalf("venntest: %v; put venn-server on the PATH, or set VENN_SERVER", err)
	}
	if slices.Contains(flags, "--daemonize") {
		t.Fatalf("venntest: --daemonize would outlive the test")
	}
	folder := t.TempDir()
	portFile := filepath.Join(folder, "port")
	args := []string{"-c", tether, "sh", binary, "--port", "auto", "--bind", "127.0.0.1",
		"--dir", folder, "--save", "", "--enable-test-clock", "yes", "--port-file", portFile}
	process := exec.Command("/bin/sh", append(args, flags...)...)
	var log strings.Builder
	process.Stdout, process.WaitDelay = &log, time.Second
	input, err := process.StdinPipe()
	check(t, err)
	check(t, process.Start())
	running, end := context.WithCancel(context.Background())
	go func() {
		_ = process.Wait() // it is killed
		end()
	}()
	server := &Server{t: t, stop: func() {
		_ = input.Close()
		<-running.Done()
	}}
	t.Cleanup(server.Stop)

	port := awaitPort(running, portFile)
	if port == "" || port == "0" {
		server.Stop()
		t.Fatalf("venntest: %s did not start on a TCP port within %v:\n%s", binary, startTimeout, &log)
	}
	server.Addr = "127.0.0.1:" + port
	server.Redis = redis.NewClient(&redis.Options{Addr: server.Addr})
	server.Venn = venn.New(server.Redis)
	t.Cleanup(func() { _ = server.Redis.Close() })
	return server
}

// awaitPort gives "" if the server ends first, or takes too long.
func awaitPort(running context.Context, file string) string {
	waiting, cancel := context.WithTimeout(running, startTimeout)
	defer cancel()
	for ; waiting.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if port, _ := os.ReadFile(file); len(port) > 0 {
			return strings.TrimSpace(string(port))
		}
	}
	return ""
}

// AdvanceClock moves the server's time on, so that keys and members expire without a sleep.
func (s *Server) AdvanceClock(d time.Duration) {
	s.t.Helper()
	check(s.t, s.Redis.Do(context.Background(), "clock", "advance", d.Milliseconds()).Err())
}

// Stop kills the server early, for a test of what happens without it.
func (s *Server) Stop() { s.stop() }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("venntest: %v", err)
	}
}
