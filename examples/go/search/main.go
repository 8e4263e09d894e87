// Faceted tag search: a sidebar of counts, and the results a page at a time, newest first.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"venn.example/venn"
)

func main() {
	ctx := context.Background()
	db := redis.NewClient(&redis.Options{Addr: "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379")})
	db.SAdd(ctx, "tag:go", 7, 8, 9, 10, 11, 12)
	db.SAdd(ctx, "drafts", 11)
	db.SAdd(ctx, "tag:web", 3, 8, 10, 11, 12)
	db.SAdd(ctx, "tag:cli", 7)

	v := venn.New(db)
	results := venn.Set("tag:go").Minus(venn.Set("drafts"))

	sidebar, err := v.Facets(ctx, results, []string{"tag:web", "tag:cli"}).Result()
	check(err)

	var pages [][]string
	next := venn.Page[string]{Descending: true, Limit: 2}
	page, err := v.Page(ctx, results, next).Result()
	for err == nil && len(page) > 0 {
		pages = append(pages, page)
		next.After = &page[len(page)-1]
		page, err = v.Page(ctx, results, next).Result()
	}
	check(err)

	if got := fmt.Sprint(sidebar, pages); got != "[3 1] [[12 10] [9 8] [7]]" {
		log.Fatalf("got %s", got)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
