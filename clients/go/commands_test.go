package venn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
	"venn.example/venn/venntest"
)

var days = []string{"mon", "tue"}

func inShop(t *testing.T, test func(*testing.T, *venn.Client, *redis.Client, *venntest.Server)) {
	for _, protocol := range []int{2, 3} {
		t.Run(fmt.Sprint("RESP", protocol), func(t *testing.T) {
			server := venntest.Start(t)
			rdb := redis.NewClient(&redis.Options{Addr: server.Addr, Protocol: protocol})
			defer rdb.Close()
			rdb.SAdd(ctx, "mon", "ann", "bob", 10, 9)
			rdb.SAdd(ctx, "tue", "bob", "cat", 10)
			rdb.SAdd(ctx, "out", "cat")
			rdb.Do(ctx, "ZADD", "age", 25, "ann", 34.5, "bob", 30, "cat", "-inf", 9)
			test(t, venn.New(rdb), rdb, server)
		})
	}
}

func pair(member string, score float64) venn.Scored { return venn.Scored{Member: member, Score: score} }

func TestQueries(t *testing.T) {
	inShop(t, func(t *testing.T, v *venn.Client, rdb *redis.Client, server *venntest.Server) {
		week, bob := venn.Any(days...).Minus(venn.Set("out")), "bob"
		gives(t, v.Count(ctx, week), 4)
		gives(t, v.CountUpTo(ctx, week, 3), 3)
		equal(t, sorted(v.Members(ctx, venn.All(days...)).Val()), []string{"10", "bob"})
		equal(t, len(v.MembersUpTo(ctx, week, 3).Val()), 3)
		gives(t, v.Page(ctx, week, venn.Page[string]{}), []string{"9", "10", "ann", "bob"})
		gives(t, v.Page(ctx, week, venn.Page[string]{Descending: true, After: &bob, Offset: 1, Limit: 1}), []string{"10"})
		gives(t, v.Facets(ctx, week, []string{"tue", "out"}), []int64{2, 0})
		gives(t, v.Top(ctx, week, days, 3), []venn.Scored{pair("10", 2), pair("bob", 2), pair("9", 1)})
		equal(t, sorted(v.Draw(ctx, venn.All(days...), 5).Val()), []string{"10", "bob"})
		rdb.SAdd(ctx, "tickets", "ann", "bob", "dan", "eve", "fay")
		gives(t, v.DrawSeeded(ctx, venn.Set("tickets"), 2, "8d1f6c0b52e7a394"), []string{"dan", "ann"})

		gives(t, v.Store(ctx, "kept", week, time.Hour), 4)
		equal(t, rdb.SCard(ctx, "kept").Val(), 4)
		server.AdvanceClock(time.Hour + time.Millisecond)
		gives(t, v.Count(ctx, venn.Set("kept")), 0)

		many := append(numbered("follows:%d", 20000), "tue")
		gives(t, v.Top(ctx, venn.Any(many...), many, 1), []venn.Scored{pair("10", 1)})
		chain := venn.Set("mon")
		for _, key := range many[18000:] {
			chain = chain.Minus(venn.Set(key))
		}
		gives(t, v.Page(ctx, chain, venn.Page[string]{}), []string{"9", "ann"})
		gives(t, v.Count(ctx, venn.Expr{}), 0)
		gives(t, v.Facets(ctx, week, nil), []int64{})
	})
}

func TestScoresAndBitmaps(t *testing.T) {
	inShop(t, func(t *testing.T, v *venn.Client, rdb *redis.Client, _ *venntest.Server) {
		has := func(of venn.Expr, members ...string) {
			t.Helper()
			gives(t, v.Page(ctx, of, venn.Page[string]{}), members)
		}
		age, next, mon := venn.Score("age"), venn.Score("next"), venn.Set("mon")
		has(age.Between(25, 30), "ann", "cat")
		has(age.Gt(25).And(age.Lt(34.5), age.Lt(math.Inf(1))), "cat")
		has(age.Eq(math.Inf(-1)), "9")
		rdb.Do(ctx, "ZADD", "next", 26, "ann", 1, "bob", 40, "cat")
		has(next.LtScore("age", 1), "bob")
		has(next.LteScore("age", 1), "ann", "bob")
		has(next.EqScore("age", -33.5), "bob")
		has(next.GteScore("age", 1), "ann", "cat")
		has(next.GtScore("age", 1), "cat")
		rdb.SetBit(ctx, "seen", 9, 1)
		has(venn.Bits("seen").And(mon), "9")

		first := pair("9", math.Inf(-1))
		gives(t, v.PageByScore(ctx, mon, "age", venn.Page[venn.Scored]{Limit: 1}), []venn.Scored{first})
		gives(t, v.PageByScore(ctx, mon, "age", venn.Page[venn.Scored]{After: &first}), []venn.Scored{pair("ann", 25), pair("bob", 34.5)})
		stats := venn.Stats{Count: 2, Sum: 64.5, Min: 30, Max: 34.5}
		gives(t, v.Stats(ctx, venn.Set("tue"), "age"), stats)
		gives(t, v.StatsBy(ctx, venn.Any(days...), "age", []string{"tue", "absent"}), []venn.Stats{stats, {}})
		rdb.Do(ctx, "ZADD", "sizes", 1, "ann", 8, "bob")
		gives(t, v.TopJaccard(ctx, mon, days, "sizes", 5), []venn.Scored{pair("ann", 0.5), pair("bob", 0.25)})
	})
}

func TestMemberExpiry(t *testing.T) {
	inShop(t, func(t *testing.T, v *venn.Client, _ *redis.Client, server *venntest.Server) {
		later := time.UnixMilli(time.Now().Add(2 * time.Hour).UnixMilli())
		gives(t, v.AddExpiring(ctx, "mon", venn.In(time.Hour), "dan", "7"), true)
		gives(t, v.AddExpiring(ctx, "mon", venn.At(later).If(venn.NoneExist), "dan"), false)
		gives(t, v.AddExpiring(ctx, "mon", venn.KeepTTL(), "dan"), false)
		gives(t, v.ExpireMembers(ctx, "mon", venn.At(later).If(venn.HasNoTTL), "ann", "dan", "eve"),
			[]venn.Outcome{venn.DeadlineSet, venn.DeadlineUnchanged, venn.MemberAbsent})
		gives(t, v.ExpireMembers(ctx, "mon", venn.In(0), "9"), []venn.Outcome{venn.MemberRemoved})
		fails(t, v.ExpireMembers(ctx, "mon", venn.Expiry{}, "bob").Err(), "from In or At")
		gives(t, v.MemberDeadlines(ctx, "mon", "ann", "bob", "eve"),
			[]venn.Lifetime[time.Time]{{Exists: true, Expires: true, Value: later}, {Exists: true}, {}})
		equal(t, v.MemberTTLs(ctx, "mon", "dan").Val()[0].Value.Round(10*time.Minute), time.Hour)
		gives(t, v.PersistMembers(ctx, "mon", "7", "bob"), []bool{true, false})
		server.AdvanceClock(time.Hour)
		gives(t, v.Page(ctx, venn.Set("mon"), venn.Page[string]{}), []string{"7", "10", "ann", "bob"})
	})
}

func TestPipelinesAndTransactions(t *testing.T) {
	inShop(t, func(t *testing.T, v *venn.Client, rdb *redis.Client, _ *venntest.Server) {
		for _, pipe := range []redis.Pipeliner{rdb.Pipeline(), rdb.TxPipeline()} {
			pipe.SAdd(ctx, "ids", 200, 65535, -1)
			count := v.With(pipe).Count(ctx, venn.Set("ids"))
			pipe.SRem(ctx, "ids", 200)
			bitmap := v.With(pipe).ExportRoaring(ctx, venn.Set("ids"), venn.Roaring64)
			fails(t, count.Err(), "has not run")
			must(pipe.Exec(ctx))
			gives(t, count, 3)
			gives(t, v.ImportRoaring(ctx, "copy", venn.Roaring64, bitmap.Val()), 2)
			gives(t, v.Page(ctx, venn.Set("copy"), venn.Page[string]{}), []string{"-1", "65535"})
		}

		tx := rdb.TxPipeline()
		tx.Del(ctx, "mon")
		refused := v.With(tx).Count(ctx, venn.All[string]())
		fails(t, errorOf(tx.Exec(ctx)), "EXECABORT")
		fails(t, refused.Err(), "at least one")
		equal(t, rdb.Exists(ctx, "mon").Val(), 1)
	})
}

func TestRequiredKeys(t *testing.T) {
	inShop(t, func(t *testing.T, v *venn.Client, rdb *redis.Client, _ *venntest.Server) {
		gives(t, v.Count(ctx, venn.Set("tue").Minus(venn.Required("out"))), 2)
		fails(t, v.Store(ctx, "mail", venn.Set("tue").Minus(venn.Required("owt")), 0).Err(), `"owt"`)
		equal(t, rdb.Exists(ctx, "mail").Val(), 0)
		fails(t, v.Count(ctx, venn.Required(venn.Any("mon", "wed", "tue"))).Err(), `"wed"`)
		fails(t, v.Count(ctx, venn.Required(venn.Score("aeg").Gte(18))).Err(), `"aeg"`)
	})
}

// A member is in the keys of its bits, so all combinations occur, and a set is a mask of 32 bits.
var modelKeys = []string{"", "k1", "a b", "{x}", "é"}

func maskWhere(holds func(member int) bool) (mask uint32) {
	for member := range 32 {
		if holds(member) {
			mask |= 1 << member
		}
	}
	return mask
}

func membersOf(mask uint32) []string {
	members := []string{}
	for member := range 32 {
		if mask>>member&1 == 1 {
			members = append(members, strconv.Itoa(member))
		}
	}
	return members
}

func keyMask(at int) uint32 { return maskWhere(func(member int) bool { return member>>at&1 == 1 }) }

func generate(random *rand.Rand, depth int) (venn.Expr, uint32) {
	if at := random.IntN(len(modelKeys)); depth == 0 || random.IntN(3) == 0 {
		return venn.Set(modelKeys[at]), keyMask(at)
	}
	operands, masks := make([]venn.Expr, 1+random.IntN(4)), []uint32{}
	var hits [32]int
	var union uint32
	for at := range operands {
		operand, mask := generate(random, depth-1)
		operands[at], masks = operand, append(masks, mask)
		for member := range hits {
			hits[member] += int(mask >> member & 1)
		}
		if at > 0 {
			union |= mask
		}
	}
	first, others, n := operands[0], operands[1:], 1+random.IntN(len(operands))
	switch random.IntN(8) {
	case 0:
		return venn.Any(others...), union
	case 1:
		return first.Or(others...), masks[0] | union
	case 2:
		return first.And(others...), maskWhere(func(m int) bool { return hits[m] == len(operands) })
	case 3:
		return first.Minus(others...), masks[0] &^ union
	case 4:
		return first.Xor(venn.Any(others...)), masks[0] ^ union
	case 5:
		return venn.AtLeast(n, operands...), maskWhere(func(m int) bool { return hits[m] >= n })
	case 6:
		return venn.Exactly(n, operands...), maskWhere(func(m int) bool { return hits[m] == n })
	}
	return venn.Required(first), masks[0]
}

func TestRandomExpressionsMeanWhatAModelSays(t *testing.T) {
	server, random := venntest.Start(t), rand.New(rand.NewPCG(1, 2))
	for at, key := range modelKeys {
		must(server.Redis.SAdd(ctx, key, membersOf(keyMask(at))).Result())
	}
	for range 500 {
		expr, mask := generate(random, 3)
		gives(t, server.Venn.Page(ctx, expr, venn.Page[string]{}), membersOf(mask))
	}
}
