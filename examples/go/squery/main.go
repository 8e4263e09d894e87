// Whom Ann and Bob both follow and I do not: one SQUERY, and no temporary keys.
package main

import (
	"cmp"
	"context"
	"log"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
)

func main() {
	ctx := context.Background()
	db := redis.NewClient(&redis.Options{Addr: "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379")})
	db.SAdd(ctx, "follows:ann", "cat", "dan", "eve")
	db.SAdd(ctx, "follows:bob", "dan", "eve", "fay")
	db.SAdd(ctx, "follows:me", "dan")

	shared := venn.All("follows:ann", "follows:bob").Minus(venn.Set("follows:me"))
	users, err := venn.New(db).Members(ctx, shared).Result()
	if err != nil || !slices.Equal(users, []string{"eve"}) {
		log.Fatalf("got %v (error: %v)", users, err)
	}
}
