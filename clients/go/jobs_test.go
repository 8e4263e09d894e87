package venn_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
	"venn.example/venn/venntest"
)

func TestStreamIgnoresLaterWritesAndLeavesNothing(t *testing.T) {
	server, members := venntest.Start(t), numbered("%d", 2500)
	server.Redis.SAdd(ctx, "all", members)
	for range server.Venn.Stream(ctx, venn.Set("all")) {
		break
	}
	var seen []string
	for member, err := range server.Venn.Stream(ctx, venn.Set("all")) {
		if seen = append(seen, must(member, err)); len(seen) == 1 {
			server.Redis.Del(ctx, "all")
		}
	}
	equal(t, sorted(seen), sorted(members))
	equal(t, server.Redis.DBSize(ctx).Val(), 0)
}

func TestStreamFailsWhenItHasBeenIdleTooLong(t *testing.T) {
	server := venntest.Start(t)
	server.Redis.SAdd(ctx, "all", numbered("%d", 5))
	pauses := []time.Duration{40 * time.Minute, 40 * time.Minute, 70 * time.Minute, 0}
	var errs []error
	for _, err := range server.Venn.Stream(ctx, venn.Set("all"), venn.BatchSize(1), venn.MaxIdle(time.Hour)) {
		server.AdvanceClock(pauses[len(errs)])
		errs = append(errs, err)
	}
	equal(t, errs[:3], []error{nil, nil, nil})
	equal(t, errors.Is(errs[3], venn.ErrLost), true)
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	server := venntest.Start(t)
	rdb, v := server.Redis, server.Venn
	rdb.SAdd(ctx, "list", "old")
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := func() error { server.AdvanceClock(time.Hour); return nil }
	for _, mishap := range []struct {
		happen func() error
		want   string
	}{
		{func() error { return errors.New("the source broke") }, "the source broke"},
		{stall, "expired"},
		{func() error { cancel(); return nil }, "canceled"},
	} {
		source := func(yield func(string, error) bool) {
			yield("1", nil)
			yield("2", nil)
			equal(t, len(must(v.SetsHolding(ctx, "1", "*"))), 0)
			yield("3", mishap.happen())
		}
		fails(t, errorOf(v.Replace(cancellable, "list", source, venn.BatchSize(2))), mishap.want)
		equal(t, rdb.SMembers(ctx, "list").Val(), []string{"old"})
		equal(t, rdb.DBSize(ctx).Val(), 1)
	}

	equal(t, must(v.Replace(ctx, "list", venn.Values("1", "2", "2", "ann", "5"), venn.BatchSize(2))), 4)
	gives(t, v.Page(ctx, venn.Set("list"), venn.Page[string]{}), []string{"1", "2", "5", "ann"})
	equal(t, rdb.TTL(ctx, "list").Val(), -1)
	equal(t, must(v.Replace(ctx, "list", venn.Values())), 0)
	equal(t, rdb.DBSize(ctx).Val(), 0)
}

func TestHoldersAmongManyKeys(t *testing.T) {
	server, keys := venntest.Start(t), numbered("tag:%d", 2500)
	pipe := server.Redis.Pipeline()
	for _, key := range keys {
		pipe.SAdd(ctx, key, "ann", "bob")
	}
	must(pipe.Exec(ctx))
	equal(t, must(server.Venn.RemoveEverywhere(ctx, "ann", "tag:7")), []string{"tag:7"})
	equal(t, len(must(server.Venn.RemoveEverywhere(ctx, "ann", ""))), 2499)
	equal(t, must(server.Venn.SetsHolding(ctx, "ann", "*")), nil)
	equal(t, must(server.Venn.SetsHolding(ctx, "bob", "*")), sorted(keys))
}

func TestEveryCallGoesToItsShard(t *testing.T) {
	forEachSharding(t, func(t *testing.T, rdb redis.UniversalClient, shards []*venntest.Server) {
		v := venn.New(rdb)
		for team := range 30 {
			key := func(name string) string { return fmt.Sprintf("{%d}:%s", team, name) }
			staff, plain := venn.Set(key("staff")), fmt.Sprint("plain:", team)
			present := staff.Minus(venn.Set(key("away")), venn.Expr{})
			rdb.SAdd(ctx, key("staff"), "ann", "bob")
			gives(t, v.AddExpiring(ctx, key("away"), venn.In(time.Hour), "bob"), true)
			gives(t, v.Count(ctx, present), 1)
			for _, pipe := range []redis.Pipeliner{rdb.Pipeline(), rdb.TxPipeline()} {
				pipe.Del(ctx, key("in"))
				stored, count := v.With(pipe).Store(ctx, key("in"), present, 0), v.With(pipe).Count(ctx, staff)
				must(pipe.Exec(ctx))
				gives(t, stored, 1)
				gives(t, count, 2)
			}
			equal(t, must(v.Replace(ctx, plain, v.Stream(ctx, staff))), 2)
			equal(t, must(v.Replace(ctx, plain, v.Stream(ctx, venn.Set(plain)))), 2)
		}
		for _, shard := range shards {
			equal(t, shard.Redis.DBSize(ctx).Val() > 0, true)
			equal(t, strings.Contains(shard.Redis.Info(ctx, "errorstats").Val(), "MOVED"), false)
		}

		crossing := v.Count(ctx, venn.Any("{1}:staff", "{2}:staff")).Err()
		equal(t, errors.Is(crossing, venn.ErrCrossShard) || redis.HasErrorPrefix(crossing, "CROSSSLOT"), true)
		equal(t, len(must(v.RemoveEverywhere(ctx, "ann", "*"))), 90)
		equal(t, len(must(v.SetsHolding(ctx, "bob", "*"))), 90)
		lose(rdb, shards[1])
		equal(t, errorOf(v.SetsHolding(ctx, "bob", "*")) != nil, true)
	})
}
