package venn_test

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
	"venn.example/venn/venntest"
)

func everyone() []string {
	members := numbered("user:%d", 300)
	for at := range 300 {
		members = append(members, strconv.Itoa((at-20)*30011))
	}
	return append(members, "9223372036854775807", "9223372036854775808", "007", "-0", "+1", "", "\xff")
}

// fill gives a family and a lone server the same data.
func fill(t *testing.T, users *venn.Partitioned, lone *redis.Client) {
	sets := map[string][]string{"out": {"user:4"}}
	var ages []venn.Scored
	for at, member := range everyone() {
		for name, step := range map[string]int{"mon": 2, "tue": 3} {
			if at%step != 1 {
				sets[name] = append(sets[name], member)
			}
		}
		ages = append(ages, pair(member, float64(at%40)/2))
		lone.ZAdd(ctx, "age", redis.Z{Member: member, Score: ages[at].Score})
	}
	for name, members := range sets {
		equal(t, must(users.Add(ctx, name, members...)), lone.SAdd(ctx, name, members).Val())
	}
	equal(t, must(users.AddScores(ctx, "age", ages...)), int64(len(ages)))
}

func compare(t *testing.T, users *venn.Partitioned, lone *venn.Client) {
	week := venn.Any(days...).Minus(venn.Required("out"))
	adults := week.And(venn.Score("age").Gte(9))
	after, groups := pair("user:7", 13.5), []string{"mon", "tue", "out"}
	page := venn.Page[string]{Descending: true, After: &after.Member, Offset: 7, Limit: 290}
	byAge := venn.Page[venn.Scored]{Descending: true, After: &after, Offset: 3, Limit: 40}
	gives(t, lone.Count(ctx, adults), must(users.Count(ctx, adults)))
	equal(t, sorted(lone.Members(ctx, adults).Val()), sorted(must(users.Members(ctx, adults))))
	gives(t, lone.Page(ctx, week, venn.Page[string]{}), must(users.Page(ctx, week, venn.Page[string]{})))
	gives(t, lone.Page(ctx, week, page), must(users.Page(ctx, week, page)))
	gives(t, lone.PageByScore(ctx, week, "age", byAge), must(users.PageByScore(ctx, week, "age", byAge)))
	gives(t, lone.Top(ctx, adults, days, 150), must(users.Top(ctx, adults, days, 150)))
	gives(t, lone.TopJaccard(ctx, week, days, "age", 20), must(users.TopJaccard(ctx, week, days, "age", 20)))
	gives(t, lone.Facets(ctx, adults, days), must(users.Facets(ctx, adults, days)))
	gives(t, lone.Stats(ctx, adults, "age"), must(users.Stats(ctx, adults, "age")))
	gives(t, lone.StatsBy(ctx, week, "age", groups), must(users.StatsBy(ctx, week, "age", groups)))
	gives(t, lone.DrawSeeded(ctx, adults, 25, "é"), must(users.DrawSeeded(ctx, adults, 25, "é")))
}

func TestThreeShardsAnswerAsOneNodeThroughARebalance(t *testing.T) {
	t.Parallel()
	rdb, shards := startCluster(t, 30)
	lone := venntest.Start(t)
	must(venn.New(rdb).CreatePartitioned(ctx, "users", 16))
	users := must(venn.New(rdb).OpenPartitioned(ctx, "users"))
	fill(t, users, lone.Redis)

	keysBefore := shards[0].Redis.DBSize(ctx).Val()
	done := make(chan error, 1)
	rebalance := exec.Command("redis-cli", "--cluster", "rebalance", shards[0].Addr, "--cluster-threshold", "0.01")
	go func() { done <- rebalance.Run() }()
	for len(done) == 0 {
		compare(t, users, lone.Venn)
	}
	equal(t, <-done, nil)
	equal(t, shards[0].Redis.DBSize(ctx).Val() < keysBefore, true)
	compare(t, users, lone.Venn)

	equal(t, must(users.Store(ctx, "both", venn.All("mon", "out"), 0)), 1)
	equal(t, must(users.Remove(ctx, "both", "user:4", "user:5")), 1)
	fails(t, errorOf(users.Count(ctx, venn.Required("both"))), `required set "both"`)
	shards[1].Redis.FlushAll(ctx)
	fails(t, errorOf(users.Count(ctx, venn.Set("mon"))), `required key "{users:`)
}

func TestAMissingShardFailsReadsAndWrites(t *testing.T) {
	forEachSharding(t, func(t *testing.T, rdb redis.UniversalClient, shards []*venntest.Server) {
		users, lone := must(venn.New(rdb).CreatePartitioned(ctx, "users", 16)), venntest.Start(t)
		fill(t, users, lone.Redis)
		compare(t, users, lone.Venn)
		lose(rdb, shards[2])
		equal(t, errorOf(users.Count(ctx, venn.Set("mon"))) != nil, true)
		equal(t, errorOf(users.Add(ctx, "mon", everyone()...)) != nil, true)
	})
}

func TestAnUnseededDrawIsUniformOverLopsidedPartitions(t *testing.T) {
	users := must(venntest.Start(t).Venn.CreatePartitioned(ctx, "users", 2))
	members := []string{"1", "2", "262144", "3"}
	must(users.Add(ctx, "all", members...))
	equal(t, users.Key("all", "1") != users.Key("all", "262144"), true)
	tally := map[string]float64{}
	for range 1200 {
		tally[fmt.Sprint(must(users.Draw(ctx, venn.Set("all"), 2)))]++
	}
	equal(t, len(tally), 12)
	var chiSquared float64
	for _, seen := range tally {
		chiSquared += (seen - 100) * (seen - 100) / 100
	}
	if chiSquared > 65 { // a fair draw fails once in a billion runs
		t.Fatalf("uneven outcomes: %v", tally)
	}
	equal(t, sorted(must(users.Draw(ctx, venn.Set("all"), 9))), members)
	equal(t, len(must(users.Draw(ctx, venn.Set("absent"), 9))), 0)
}

func TestTheLayoutIsTheDocumentedOne(t *testing.T) {
	server := venntest.Start(t)
	v := server.Venn
	equal(t, errors.Is(errorOf(v.OpenPartitioned(ctx, "users")), venn.ErrNoFamily), true)
	users := must(v.CreatePartitioned(ctx, "users", 1000))
	for member, partition := range map[string]int{
		"65535":               209,
		"65536":               583,
		"-1":                  962,
		"9223372036854775807": 683,
		"9223372036854775808": 887,
		"007":                 558,
		"-0":                  756,
		"é😀":                  86,
	} {
		equal(t, users.Key("mon", member), fmt.Sprintf("{users:%d}:mon", partition))
		equal(t, slices.Index(users.Keys("mon"), users.Key("mon", member)), partition)
	}
	equal(t, server.Redis.Get(ctx, "{users}:partitioning").Val(), "crc32/1000")
	equal(t, server.Redis.Exists(ctx, "{users:0}/1000", "{users:999}/1000").Val(), 2)
	equal(t, errors.Is(errorOf(v.CreatePartitioned(ctx, "users", 8)), venn.ErrFamilyExists), true)
	fails(t, errorOf(v.CreatePartitioned(ctx, "{users}", 8)), "braces")
	fails(t, errorOf(v.CreatePartitioned(ctx, "others", 0)), "from 1")
	fails(t, errorOf(users.Count(ctx, venn.Bits("seen"))), "cannot be partitioned")
}
