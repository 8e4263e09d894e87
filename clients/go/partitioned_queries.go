package venn

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// Count is [Commands.Count] over all partitions.
func (p *Partitioned) Count(ctx context.Context, of Expr) (int64, error) {
	return total(askAll(ctx, p, of, func(c Commands) Cmd[int64] { return c.Count(ctx, of) }))
}

// Members is [Commands.Members] over all partitions.
func (p *Partitioned) Members(ctx context.Context, of Expr) ([]string, error) {
	parts, err := askAll(ctx, p, of, func(c Commands) Cmd[[]string] { return c.Members(ctx, of) })
	return slices.Concat(parts...), err
}

// Page is [Commands.Page] over all partitions.
func (p *Partitioned) Page(ctx context.Context, of Expr, page Page[string]) ([]string, error) {
	return merge(ctx, p, of, page, compareMembers, func(c Commands, wider Page[string]) Cmd[[]string] {
		return c.Page(ctx, of, wider)
	})
}

// PageByScore is [Commands.PageByScore] over all partitions.
func (p *Partitioned) PageByScore(ctx context.Context, of Expr, by string, page Page[Scored]) ([]Scored, error) {
	return merge(ctx, p, of, page, compareScored, func(c Commands, wider Page[Scored]) Cmd[[]Scored] {
		return c.PageByScore(ctx, of, by, wider)
	})
}

// Top is [Commands.Top] over all partitions.
func (p *Partitioned) Top(ctx context.Context, of Expr, by []string, limit int64) ([]Scored, error) {
	return merge(ctx, p, of, Page[Scored]{Limit: limit}, compareRanked, func(c Commands, _ Page[Scored]) Cmd[[]Scored] {
		return c.Top(ctx, of, by, limit)
	})
}

// TopJaccard is [Commands.TopJaccard] over all partitions.
func (p *Partitioned) TopJaccard(ctx context.Context, of Expr, by []string, sizes string, limit int64) ([]Scored, error) {
	return merge(ctx, p, of, Page[Scored]{Limit: limit}, compareRanked, func(c Commands, _ Page[Scored]) Cmd[[]Scored] {
		return c.TopJaccard(ctx, of, by, sizes, limit)
	})
}

// Facets is [Commands.Facets] over all partitions.
func (p *Partitioned) Facets(ctx context.Context, of Expr, by []string) ([]int64, error) {
	parts, err := askAll(ctx, p, of, func(c Commands) Cmd[[]int64] { return c.Facets(ctx, of, by) })
	return addColumns(parts, func(a, b int64) int64 { return a + b }), err
}

// Stats is [Commands.Stats] over all partitions.
func (p *Partitioned) Stats(ctx context.Context, of Expr, scores string) (Stats, error) {
	parts, err := askAll(ctx, p, of, func(c Commands) Cmd[Stats] { return c.Stats(ctx, of, scores) })
	var all Stats
	for _, part := range parts {
		all = addStats(all, part)
	}
	return all, err
}

// StatsBy is [Commands.StatsBy] over all partitions.
func (p *Partitioned) StatsBy(ctx context.Context, of Expr, scores string, by []string) ([]Stats, error) {
	parts, err := askAll(ctx, p, of, func(c Commands) Cmd[[]Stats] { return c.StatsBy(ctx, of, scores, by) })
	return addColumns(parts, addStats), err
}

// Store stores the members as a set of this family, and counts them.
func (p *Partitioned) Store(ctx context.Context, name string, of Expr, ttl time.Duration) (int64, error) {
	return total(askAll(ctx, p, of, func(c Commands) Cmd[int64] { return c.Store(ctx, name, of, ttl) }))
}

// DrawSeeded is [Commands.DrawSeeded] over all partitions.
func (p *Partitioned) DrawSeeded(ctx context.Context, of Expr, count int64, seed string) ([]string, error) {
	parts, err := askAll(ctx, p, of, func(c Commands) Cmd[[]string] { return c.DrawSeeded(ctx, of, count, seed) })
	if err != nil {
		return nil, err
	}
	members := slices.Concat(parts...)
	sortAsDrawn(members, seed)
	return members[:min(count, int64(len(members)))], nil
}

// Draw is [Commands.Draw] over all partitions.
func (p *Partitioned) Draw(ctx context.Context, of Expr, count int64) ([]string, error) {
	if count < 0 {
		return nil, errors.New("venn: the count must not be negative")
	}
	sizes, err := askAll(ctx, p, of, func(c Commands) Cmd[int64] { return c.Count(ctx, of) })
	if err != nil {
		return nil, err
	}
	shares := shareOut(sizes, count)
	picked := slices.Collect(maps.Keys(shares))
	parts, err := gather(ctx, p.client, len(picked), func(c Commands, at int) Cmd[[]string] {
		c.scope = p.scopes[picked[at]]
		return c.Draw(ctx, of, shares[picked[at]])
	})
	if err != nil {
		return nil, err
	}
	members := slices.Concat(parts...)
	if all, _ := total(sizes, nil); int64(len(members)) < min(count, all) {
		// A partition shrank after it was counted. A secret seed is slower, and needs no count.
		return p.DrawSeeded(ctx, of, count, randomText())
	}
	rand.Shuffle(len(members), func(a, b int) { members[a], members[b] = members[b], members[a] })
	return members, nil
}

// shareOut says how many members of a draw without replacement come from each partition.
func shareOut(sizes []int64, count int64) map[int]int64 {
	shares, sizes := map[int]int64{}, slices.Clone(sizes)
	left, _ := total(sizes, nil)
	for range min(count, left) {
		at := 0
		for lot := rand.Int64N(left); lot >= sizes[at]; at++ {
			lot -= sizes[at]
		}
		sizes[at]--
		shares[at]++
		left--
	}
	return shares
}

func merge[T string | Scored](ctx context.Context, p *Partitioned, of Expr, page Page[T], compare func(a, b T) int, ask func(Commands, Page[T]) Cmd[[]T]) ([]T, error) {
	if page.Offset < 0 || page.Limit < 0 {
		return nil, errors.New("venn: the offset and the limit must not be negative")
	}
	wider := Page[T]{Descending: page.Descending, After: page.After}
	if page.Limit > 0 {
		wider.Limit = page.Offset + page.Limit
	}
	parts, err := askAll(ctx, p, of, func(c Commands) Cmd[[]T] { return ask(c, wider) })
	if err != nil {
		return nil, err
	}
	items := slices.Concat(parts...)
	slices.SortFunc(items, compare)
	if page.Descending {
		slices.Reverse(items)
	}
	items = items[min(page.Offset, int64(len(items))):]
	if page.Limit > 0 {
		items = items[:min(page.Limit, int64(len(items)))]
	}
	return items, nil
}

func addColumns[T any](rows [][]T, add func(a, b T) T) []T {
	if len(rows) == 0 {
		return nil
	}
	for _, row := range rows[1:] {
		for at, item := range row {
			rows[0][at] = add(rows[0][at], item)
		}
	}
	return rows[0]
}

func addStats(a, b Stats) Stats {
	if a.Count == 0 {
		return b
	}
	if b.Count == 0 {
		return a
	}
	return Stats{a.Count + b.Count, a.Sum + b.Sum, min(a.Min, b.Min), max(a.Max, b.Max)}
}
