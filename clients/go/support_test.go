package venn_test

import (
	"context"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
	"venn.example/venn/venntest"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func gives[T any](t *testing.T, cmd venn.Cmd[T], want T) {
	t.Helper()
	equal(t, cmd.Err(), nil)
	equal(t, cmd.Val(), want)
}

func fails(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

func numbered(format string, count int) []string {
	texts := make([]string, count)
	for at := range texts {
		texts[at] = fmt.Sprintf(format, at)
	}
	return texts
}

// The first shard has four slots over its share, those of partitions of the family "users". A
// rebalance moves just them.
var slotsOfShards = []string{
	"2580 3610 6709 7739 10922-16383",
	"0-2579 2581-3609 3611-5460",
	"5461-6708 6710-7738 7740-10921",
}

func startCluster(t *testing.T, redirects int) (*redis.ClusterClient, []*venntest.Server) {
	flags := []string{"--cluster-enabled", "yes"}
	var listeners []net.Listener
	var ports []string
	for at, slots := range slotsOfShards {
		listeners = append(listeners, must(net.Listen("tcp", "127.0.0.1:0")))
		ports = append(ports, strconv.Itoa(listeners[at].Addr().(*net.TCPAddr).Port))
		flags = append(flags, strings.Fields(fmt.Sprintf("--cluster-shard shard%d 127.0.0.1 %s %s", at, ports[at], slots))...)
	}
	var shards []*venntest.Server
	for at, port := range ports {
		listeners[at].Close()
		shards = append(shards, venntest.Start(t, append(flags, "--port", port)...))
	}
	rdb := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{shards[0].Addr}, MaxRedirects: redirects})
	t.Cleanup(func() { rdb.Close() })
	return rdb, shards
}

func startRing(t *testing.T) (*redis.Ring, []*venntest.Server) {
	shards := []*venntest.Server{venntest.Start(t), venntest.Start(t), venntest.Start(t)}
	rdb := redis.NewRing(&redis.RingOptions{
		Addrs:              map[string]string{"a": shards[0].Addr, "b": shards[1].Addr, "c": shards[2].Addr},
		HeartbeatFrequency: 20 * time.Millisecond,
	})
	t.Cleanup(func() { rdb.Close() })
	return rdb, shards
}

// forEachSharding runs a test on a ClusterClient and on a Ring.
func forEachSharding(t *testing.T, test func(*testing.T, redis.UniversalClient, []*venntest.Server)) {
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		rdb, shards := startCluster(t, 1)
		test(t, rdb, shards)
	})
	t.Run("ring", func(t *testing.T) {
		t.Parallel()
		rdb, shards := startRing(t)
		test(t, rdb, shards)
	})
}

// lose stops a shard, and waits until a Ring has handed its keys to the others.
func lose(rdb redis.UniversalClient, shard *venntest.Server) {
	shard.Stop()
	for ring, ok := rdb.(*redis.Ring); ok && ring.Len() == 3; {
		time.Sleep(10 * time.Millisecond)
	}
}
