// Whom Ann and Bob both follow and I do not: one SQUERY, and no temporary keys.
package main

import (
	"cmp"
	"context"
	"log"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"
)

func main() {
	ctx := context.Background()
	db := redis.NewClient(&redis.Options{Addr: "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379")})
	db.SAdd(ctx, "follows:ann", "cat", "dan", "eve")
	db.SAdd(ctx, "follows:bob", "dan", "eve", "fay")
	db.SAdd(ctx, "follows:me", "dan")

	query := db.Do(ctx, "SQUERY", "(k1 & k2) - k3", 3, "follows:ann", "follows:bob", "follows:me")
	if users, err := query.StringSlice(); err != nil || !slices.Equal(users, []string{"eve"}) {
		log.Fatalf("got %v (error: %v)", users, err)
	}
}
