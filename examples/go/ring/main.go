// Shards teams over the servers in VENN_PORTS (comma-separated) with go-redis's Ring.
// Prefer Cluster mode, which redirects or refuses a request that a Ring would answer wrongly.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
)

func main() {
	ctx := context.Background()
	shards := map[string]string{}
	for n, port := range strings.Split(cmp.Or(os.Getenv("VENN_PORTS"), "6379,6380,6381"), ",") {
		shards[fmt.Sprint("shard", n)] = "localhost:" + port
	}
	ring := redis.NewRing(&redis.RingOptions{Addrs: shards})
	v := venn.New(ring)

	for team := 0; team < 30; team++ {
		// Only the {tag} is hashed, so a team's sets share a shard and can be intersected.
		members := fmt.Sprintf("{team:%d}:members", team)
		online := fmt.Sprintf("{team:%d}:online", team)
		ring.SAdd(ctx, members, "ann", "bob")
		ring.SAdd(ctx, online, "bob", "cat")
		both, err := v.Members(ctx, venn.All(members, online)).Result()
		if err != nil || !slices.Equal(both, []string{"bob"}) {
			log.Fatalf("team %d: got %v (error: %v)", team, both, err)
		}
	}
}
