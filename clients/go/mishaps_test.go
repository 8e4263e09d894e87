package venn_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
	"venn.example/venn/venntest"
)

// A lossyConn drops once, when the server has run a transaction with a certain word.
type lossyConn struct {
	net.Conn
	word       string
	hasDropped *atomic.Bool
	isDoomed   bool
}

func (c *lossyConn) Write(data []byte) (int, error) {
	c.isDoomed = c.isDoomed || bytes.Contains(data, []byte(c.word)) && !c.hasDropped.Swap(true)
	return c.Conn.Write(data)
}

func (c *lossyConn) Read(data []byte) (int, error) {
	if !c.isDoomed {
		return c.Conn.Read(data)
	}
	for withheld := ""; !strings.Contains(withheld, "QUEUED\r\n*"); {
		withheld += string(data[:must(c.Conn.Read(data))])
	}
	return 0, io.EOF
}

func losingReplyTo(t *testing.T, server *venntest.Server, word string) *venn.Client {
	var hasDropped atomic.Bool
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr, Protocol: 2, Dialer: func(_ context.Context, network, addr string) (net.Conn, error) {
		return &lossyConn{Conn: must(net.Dial(network, addr)), word: word, hasDropped: &hasDropped}, nil
	}})
	t.Cleanup(func() { rdb.Close(); equal(t, hasDropped.Load(), true) })
	return venn.New(rdb)
}

func collect(v *venn.Client, key string) (members []string) {
	for member, err := range v.Stream(ctx, venn.Set(key), venn.BatchSize(2)) {
		members = append(members, must(member, err))
	}
	return sorted(members)
}

func TestJobsThatLoseAReply(t *testing.T) {
	server, members := venntest.Start(t), numbered("%d", 9)
	_, err := losingReplyTo(t, server, "rename").Replace(ctx, "all", venn.Values(members...))
	equal(t, errors.Is(err, venn.ErrUnconfirmed), true)
	equal(t, collect(losingReplyTo(t, server, "srem"), "all"), members)

	stalling := func(yield func(string, error) bool) {
		yield("first", nil)
		server.AdvanceClock(time.Hour)
		yield("second", nil)
	}
	equal(t, errorOf(losingReplyTo(t, server, "second").Replace(ctx, "all", stalling, venn.BatchSize(1))), venn.ErrLost)
	equal(t, server.Redis.DBSize(ctx).Val(), 1)
}

func TestReplaceWaitsWhileItsSlotIsMoving(t *testing.T) {
	rdb, shards := startCluster(t, 3)
	key, slot, from, to := "a", 15495, shards[0].Redis, shards[1].Redis
	// The move begins before the first batch, or before the rename.
	for refusal, late := range map[string]bool{"ASK": false, "TRYAGAIN": true} {
		must(from.Del(ctx, key).Result())
		must(from.ConfigResetStat(ctx).Result())
		source := func(yield func(string, error) bool) {
			if late {
				yield("new", nil)
			}
			must(from.Do(ctx, "cluster", "setslot", slot, "migrating", must(to.Do(ctx, "cluster", "myid").Text())).Result())
			if !late {
				yield("new", nil)
			}
		}
		replaced := make(chan error, 1)
		go func() { replaced <- errorOf(venn.New(rdb).Replace(ctx, key, source, venn.BatchSize(1))) }()
		for len(replaced) == 0 && !strings.Contains(must(from.Info(ctx, "errorstats").Result()), "errorstat_"+refusal) {
		}
		must(from.Do(ctx, "cluster", "setslot", slot, "stable").Result())
		equal(t, <-replaced, nil)
		equal(t, must(rdb.SMembers(ctx, key).Result()), []string{"new"})
		equal(t, must(rdb.TTL(ctx, key).Result()), -1)
	}
}

func TestStrayBracesAndEmptyOperandsKeepToTheSlot(t *testing.T) {
	rdb, _ := startCluster(t, 3)
	v := venn.New(rdb)
	for _, key := range []string{"a}b", "a{b", "a{}b", "}é{", ""} {
		equal(t, must(v.Replace(ctx, key, venn.Values("ann"))), 1)
		equal(t, collect(v, key), []string{"ann"})
		gives(t, v.Count(ctx, venn.Set(key).Minus(venn.Expr{})), 1)
	}
	tx := rdb.TxPipeline()
	tx.SAdd(ctx, "{a}1", "ann")
	in := v.With(tx)
	counts := []venn.Cmd[int64]{in.Count(ctx, venn.Expr{}), in.Count(ctx, venn.Set("{a}1")), in.Count(ctx, venn.Expr{})}
	must(tx.Exec(ctx))
	for at, want := range []int64{0, 1, 0} {
		gives(t, counts[at], want)
	}
}

func TestARefusedCommandFailsAloneInAPipeline(t *testing.T) {
	test := func(t *testing.T, rdb redis.UniversalClient, _ []*venntest.Server) {
		pipe := rdb.Pipeline()
		in := venn.New(rdb).With(pipe)
		refused := in.Count(ctx, venn.Set("a").And(venn.All[string]()))
		added := pipe.SAdd(ctx, "a", numbered("%d", 10_000)) // more than go-redis buffers
		in.Count(ctx, venn.Set("a").And(venn.All[string]()))
		count := in.Count(ctx, venn.Set("a"))
		fails(t, errorOf(pipe.Exec(ctx)), "at least one")
		fails(t, refused.Err(), "at least one")
		equal(t, must(added.Result()), 10_000)
		gives(t, count, 10_000)
	}
	test(t, venntest.Start(t).Redis, nil)
	forEachSharding(t, test)
}

// steadyRing takes a shard for down just when the test names it.
func steadyRing(t *testing.T, addrs map[string]string, down *atomic.Value) *redis.Ring {
	rdb := redis.NewRing(&redis.RingOptions{
		Addrs:              addrs,
		HeartbeatFrequency: 5 * time.Millisecond,
		HeartbeatFn:        func(_ context.Context, shard *redis.Client) bool { return shard.Options().Addr != down.Load() },
	})
	t.Cleanup(func() { rdb.Close() })
	return rdb
}

func TestHoldersFollowARingThatChanges(t *testing.T) {
	a, b, c := venntest.Start(t).Addr, venntest.Start(t).Addr, venntest.Start(t).Addr
	two, three := map[string]string{"a": a, "b": b}, map[string]string{"a": a, "b": b, "c": c}
	var down atomic.Value
	grown, shrunk, keys := steadyRing(t, two, &down), steadyRing(t, three, &down), sorted(numbered("%d", 30))
	for _, key := range keys {
		must(grown.SAdd(ctx, key, "ann", "bob").Result())
	}
	grown.SetAddrs(three)
	shrunk.SetAddrs(two)
	equal(t, must(venn.New(grown).RemoveEverywhere(ctx, "ann", "*")), keys)
	equal(t, must(venn.New(shrunk).SetsHolding(ctx, "ann", "*")), nil)
	for down.Store(c); grown.Len() == 3; {
		time.Sleep(time.Millisecond)
	}
	fails(t, errorOf(venn.New(grown).SetsHolding(ctx, "bob", "*")), "is down")
}

func TestAWatchOnARingRefusesTheKeysOfOtherShards(t *testing.T) {
	rdb := steadyRing(t, map[string]string{"a": venntest.Start(t).Addr, "b": venntest.Start(t).Addr}, new(atomic.Value))
	v, refusals := venn.New(rdb), 0
	for _, key := range numbered("%d", 10) {
		rdb.SAdd(ctx, key, "ann")
		equal(t, rdb.Watch(ctx, func(tx *redis.Tx) error {
			pipe := tx.TxPipeline()
			counts := []venn.Cmd[int64]{v.With(tx).Count(ctx, venn.Set(key)), v.With(tx).With(pipe).Count(ctx, venn.Set(key))}
			_, _ = pipe.Exec(ctx)
			for _, count := range counts {
				if must(rdb.GetShardClientForKey(key)) == must(rdb.GetShardClientForKey("0")) {
					gives(t, count, 1)
				} else {
					equal(t, errors.Is(count.Err(), venn.ErrCrossShard), true)
					refusals++
				}
			}
			return nil
		}, "0"), nil)
	}
	equal(t, refusals > 0, true)
	fails(t, v.With(rdb.Pipeline()).Count(ctx, venn.Set("")).Err(), "random shard")
}
