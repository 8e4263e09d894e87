// A voucher that each user can redeem once. Script.Run tries EVALSHA, and falls back on EVAL.
package main

import (
	"cmp"
	"context"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

var redeem = redis.NewScript(`
	if redis.call("SADD", KEYS[1], ARGV[1]) == 0 then return 0 end
	return redis.call("INCRBY", KEYS[2], ARGV[2])`)

func main() {
	ctx := context.Background()
	db := redis.NewClient(&redis.Options{Addr: "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379")})
	for _, want := range []int{25, 0} {
		credit, err := redeem.Run(ctx, db, []string{"redeemed", "credit:ann"}, "ann", 25).Int()
		if err != nil || credit != want {
			log.Fatalf("got %d, not %d (error: %v)", credit, want, err)
		}
	}
}
