// Faceted tag search: a sidebar of counts, and the results a page at a time, newest first.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"
)

func main() {
	ctx := context.Background()
	db := redis.NewClient(&redis.Options{Addr: "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379")})
	db.SAdd(ctx, "tag:go", 7, 8, 9, 10, 11, 12)
	db.SAdd(ctx, "drafts", 11)
	db.SAdd(ctx, "tag:web", 3, 8, 10, 11, 12)
	db.SAdd(ctx, "tag:cli", 7)

	query := []any{"k1 - k2", 4, "tag:go", "drafts", "tag:web", "tag:cli"}
	ask := func(command string, options ...any) *redis.Cmd {
		return db.Do(ctx, slices.Concat([]any{command}, query, options)...)
	}

	sidebar, err := ask("SQUERYFACETS", "BY", "k3..k4").Int64Slice()
	check(err)

	var pages [][]string
	page, err := ask("SQUERY", "DESC", "LIMIT", 2).StringSlice()
	for err == nil && len(page) > 0 {
		pages = append(pages, page)
		page, err = ask("SQUERY", "DESC", "AFTER", page[len(page)-1], "LIMIT", 2).StringSlice()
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
