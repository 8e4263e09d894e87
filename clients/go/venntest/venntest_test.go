package venntest_test

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"strings"
	"testing"

	"venn.example/venn/venntest"
)

func TestEachTestHasAServerThatEndsWithIt(t *testing.T) {
	for range 2 {
		var addr string
		t.Run("turn", func(t *testing.T) {
			server := venntest.Start(t)
			addr = server.Addr
			if turns, err := server.Redis.Incr(context.Background(), "turns").Result(); turns != 1 {
				t.Fatalf("got %d (error: %v)", turns, err)
			}
		})
		if _, err := net.Dial("tcp", addr); err == nil {
			t.Fatalf("%s still answers", addr)
		}
	}
}

func TestAServerStartsWhereverItsLogGoes(t *testing.T) {
	for _, flags := range [][]string{{"--loglevel", "warning"}, {"--logfile", "/dev/null"}} {
		if err := venntest.Start(t, flags...).Redis.Ping(context.Background()).Err(); err != nil {
			t.Fatal(err)
		}
	}
}

type failureRecorder struct {
	testing.TB
	failure chan string
}

func (r failureRecorder) Fatalf(format string, args ...any) {
	r.failure <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	recorder := failureRecorder{t, make(chan string)}
	expect := func(text string) {
		if failure := <-recorder.failure; !strings.Contains(failure, text) {
			t.Fatalf("got %q, want %q in it", failure, text)
		}
	}
	go venntest.Start(recorder, "--maxclients", "many")
	expect("maxclients")
	go venntest.Start(recorder, "--daemonize", "yes")
	expect("outlive")
	t.Setenv("VENN_SERVER", "no-such-server")
	go venntest.Start(recorder)
	expect("set VENN_SERVER")
}
