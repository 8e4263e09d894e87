// Keeps adding visitors, through any failover, until someone sets the key "stop".
package main

import (
	"cmp"
	"context"
	"log"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

func main() {
	ctx := context.Background()
	options := &redis.FailoverOptions{MasterName: "venn"}
	for _, port := range strings.Split(cmp.Or(os.Getenv("VENN_SENTINEL_PORTS"), "26379"), ",") {
		options.SentinelAddrs = append(options.SentinelAddrs, "127.0.0.1:"+port)
	}
	db := redis.NewFailoverClient(options)

	visitor := 0
	for db.Exists(ctx, "stop").Val() == 0 {
		visitor++
		// Adding a member twice does no harm, so a write in doubt is simply sent again.
		for db.SAdd(ctx, "visitors:go-redis", visitor).Err() != nil {
			time.Sleep(100 * time.Millisecond)
		}
	}
	if found, err := db.SIsMember(ctx, "visitors:go-redis", visitor).Result(); !found {
		log.Fatalf("visitor %d is missing (error: %v)", visitor, err)
	}
}
