// Package venntest gives a test a Venn server of its own.
package venntest

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
)

// Runs a command, and kills it when its input closes, as that does even if the test times out.
const tether = `exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec "$@" 2>&1`

const readyLine = "Ready to accept connections tcp on port "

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
	args := []string{"-c", tether, "sh", binary, "--port", "auto", "--bind", "127.0.0.1",
		"--dir", t.TempDir(), "--save", "", "--enable-test-clock", "yes"}
	process := exec.Command("/bin/sh", append(args, flags...)...)
	input, err := process.StdinPipe()
	check(t, err)
	output, err := process.StdoutPipe()
	check(t, err)
	check(t, process.Start())
	server := &Server{t: t, stop: func() {
		_ = input.Close()
		_ = process.Wait() // it is killed
	}}
	t.Cleanup(server.Stop)

	var log strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); log.WriteString(lines.Text() + "\n") {
		if _, port, isReady := strings.Cut(lines.Text(), readyLine); isReady {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			server.Addr = "127.0.0.1:" + port
			server.Redis = redis.NewClient(&redis.Options{Addr: server.Addr})
			server.Venn = venn.New(server.Redis)
			t.Cleanup(func() { _ = server.Redis.Close() })
			return server
		}
	}
	t.Fatalf("venntest: %s did not start:\n%s", binary, &log)
	return nil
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
