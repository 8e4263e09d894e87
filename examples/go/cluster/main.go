// Keeps adding visitors to 200 pages, through any reshard or failover, until someone sets the key
// "stop". It prints how many have been acknowledged.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Adding a member twice does no harm, so a write in doubt is simply sent again.
func persist[Result any](attempt func() (Result, error)) Result {
	for {
		result, err := attempt()
		if err == nil {
			return result
		}
		log.Printf("retrying: %v", err)
		time.Sleep(100 * time.Millisecond)
	}
}

func main() {
	ctx := context.Background()
	options := &redis.ClusterOptions{}
	for _, port := range strings.Split(cmp.Or(os.Getenv("VENN_PORTS"), "6379"), ",") {
		options.Addrs = append(options.Addrs, "127.0.0.1:"+port)
	}
	db := redis.NewClusterClient(options)
	// A primary that has died sends no MOVED, and go-redis would take a while to look again itself.
	go func() {
		for range time.Tick(time.Second) {
			db.ReloadState(ctx)
		}
	}()

	for visitor := 1; ; visitor++ {
		page := fmt.Sprintf("go-redis:{%d}", visitor%200)
		persist(func() (int64, error) { return db.SAdd(ctx, page, visitor).Result() })
		fmt.Println(visitor)
		if persist(func() (int64, error) { return db.Exists(ctx, "stop").Result() }) == 1 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
