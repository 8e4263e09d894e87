// Five everyday uses of sets, with go-redis. Run it against an empty server.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	ctx = context.Background()
	db  = redis.NewClient(&redis.Options{Addr: "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379")})
)

// dailyVisitors counts a day's unique visitors, and forgets them after a week.
func dailyVisitors() {
	const today = "visitors:2030-01-31"
	pipe := db.Pipeline()
	pipe.SAdd(ctx, today, "ann", "bob")
	pipe.SAdd(ctx, today, "ann")
	pipe.Expire(ctx, today, 7*24*time.Hour)
	count, ttl := pipe.SCard(ctx, today), pipe.TTL(ctx, today)
	_, err := pipe.Exec(ctx)
	check("daily visitors", err, count.Val() == 2 && ttl.Val() > 0)
}

// commonFollows caches an intersection for ten minutes.
func commonFollows() {
	tx := db.TxPipeline()
	tx.SAdd(ctx, "follows:ann", "cat", "dan", "eve")
	tx.SAdd(ctx, "follows:bob", "dan", "eve", "fay")
	tx.SInterStore(ctx, "common", "follows:ann", "follows:bob")
	tx.Expire(ctx, "common", 10*time.Minute)
	common := tx.SMembers(ctx, "common")
	_, err := tx.Exec(ctx)
	slices.Sort(common.Val())
	check("common follows", err, slices.Equal(common.Val(), []string{"dan", "eve"}))
}

// lottery lets no ticket win twice, and a scan visits all the others.
func lottery() {
	db.SAdd(ctx, "tickets", names("ticket", 0, 1000)...)
	winners, err := db.SPopN(ctx, "tickets", 3).Result()
	check("draw", err, len(winners) == 3)
	losers := map[string]bool{}
	scan := db.SScan(ctx, "tickets", 0, "", 100).Iterator()
	for scan.Next(ctx) {
		losers[scan.Val()] = true
	}
	check("lottery", scan.Err(), len(losers) == 997 && !losers[winners[0]])
}

// allow takes one of two seats. WATCH keeps racing clients from both taking the last one.
func allow(user string) error {
	for {
		err := db.Watch(ctx, func(tx *redis.Tx) error {
			if taken, err := tx.SCard(ctx, "allowed").Result(); err != nil || taken >= 2 {
				return err
			}
			pipe := tx.TxPipeline()
			pipe.SAdd(ctx, "allowed", user)
			_, err := pipe.Exec(ctx)
			return err
		}, "allowed")
		if !errors.Is(err, redis.TxFailedErr) {
			return err
		}
	}
}

// allowList has no seat for the third user.
func allowList() {
	err := errors.Join(allow("ann"), allow("bob"), allow("cat"))
	seated := db.SMIsMember(ctx, "allowed", "ann", "bob", "cat").Val()
	check("allow-list", err, slices.Equal(seated, []bool{true, true, false}))
}

// monthOfVisitors merges HyperLogLog counters of 200 visitors a day, half of them returning.
func monthOfVisitors() {
	pipe := db.Pipeline()
	days := make([]string, 30)
	for day := 0; day < len(days); day++ {
		days[day] = fmt.Sprint("uniques:", day)
		pipe.PFAdd(ctx, days[day], names("user", day*100, 200)...)
	}
	pipe.PFMerge(ctx, "uniques:month", days...)
	count := pipe.PFCount(ctx, "uniques:month")
	_, err := pipe.Exec(ctx)
	check("month of visitors", err, 3000 < count.Val() && count.Val() < 3200)
}

func names(prefix string, first, count int) (result []any) {
	for n := first; n < first+count; n++ {
		result = append(result, fmt.Sprint(prefix, ":", n))
	}
	return result
}

func check(story string, err error, ok bool) {
	if err != nil || !ok {
		log.Fatalf("%s: unexpected result (error: %v)", story, err)
	}
}

func main() {
	dailyVisitors()
	commonFollows()
	lottery()
	allowList()
	monthOfVisitors()
}
