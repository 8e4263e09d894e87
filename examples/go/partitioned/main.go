// Reads and changes the partitioned sets that examples/node/ioredis-partitioned.js has made.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
)

func main() {
	ctx := context.Background()
	var addrs []string
	for _, port := range strings.Split(cmp.Or(os.Getenv("VENN_PORTS"), "6379"), ",") {
		addrs = append(addrs, "127.0.0.1:"+port)
	}
	db := redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs})
	users, err := venn.New(db).OpenPartitioned(ctx, "users")
	check(err)

	free := venn.Set("active").Minus(venn.Required("paying"))
	first, err := users.Page(ctx, free, venn.Page[string]{Limit: 2})
	check(err)
	everyone, err := users.Members(ctx, free)
	check(err)
	removed, err := users.Remove(ctx, "active", everyone...)
	check(err)

	if got := fmt.Sprint(first, removed); got != "[2500000 2510000] 1500" {
		log.Fatalf("got %s", got)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
