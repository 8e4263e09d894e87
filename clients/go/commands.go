package venn

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// Scored is a member with its score, or with its rank's count or similarity.
type Scored struct {
	Member string
	Score  float64
}

// Stats sums up scores. Min and Max are zero if Count is.
type Stats struct {
	Count         int64
	Sum, Min, Max float64
}

// A Page selects part of an ordered result. Its items are strings, or Scored.
type Page[Item string | Scored] struct {
	Descending bool
	After      *Item // the last item of the page before
	Offset     int64
	Limit      int64 // zero is no limit
}

func (p Page[Item]) options() []any {
	direction := "ASC"
	if p.Descending {
		direction = "DESC"
	}
	options := []any{direction, "OFFSET", p.Offset, "LIMIT", p.Limit}
	if p.After == nil {
		return options
	}
	if after, ok := any(*p.After).(Scored); ok {
		return append(options, "AFTER", scoreText(after.Score), after.Member)
	}
	return append(options, "AFTER", *p.After)
}

// A Width says which of Roaring's portable formats a bitmap has.
type Width string

// Roaring32 holds unsigned integers, and Roaring64 signed ones.
const (
	Roaring32 Width = "ROARING32"
	Roaring64 Width = "ROARING64"
)

// Count counts the members, with SQUERYCARD.
func (c Commands) Count(ctx context.Context, of Expr) Cmd[int64] { return c.CountUpTo(ctx, of, 0) }

// CountUpTo stops counting at the limit. Zero is no limit, here and in every other call.
func (c Commands) CountUpTo(ctx context.Context, of Expr, limit int64) Cmd[int64] {
	return Cmd[int64]{c.ask(ctx, "squerycard", c.query(of), "LIMIT", limit), (*redis.Cmd).Int64}
}

// Members lists the members in no order, with SQUERY.
func (c Commands) Members(ctx context.Context, of Expr) Cmd[[]string] {
	return c.MembersUpTo(ctx, of, 0)
}

// MembersUpTo stops listing at the limit.
func (c Commands) MembersUpTo(ctx context.Context, of Expr, limit int64) Cmd[[]string] {
	return texts(c.ask(ctx, "squery", c.query(of), "LIMIT", limit))
}

// Page lists members in order: integers by value, and then the others by bytes.
func (c Commands) Page(ctx context.Context, of Expr, page Page[string]) Cmd[[]string] {
	return texts(c.ask(ctx, "squery", c.query(of), page.options()...))
}

// PageByScore lists the members that the sorted set by has, in the order of their scores.
func (c Commands) PageByScore(ctx context.Context, of Expr, by string, page Page[Scored]) Cmd[[]Scored] {
	q := c.query(of)
	options := append([]any{"BY", q.by(by), "WITHSCORES"}, page.options()...)
	return Cmd[[]Scored]{c.ask(ctx, "squery", q, options...), decodeScored}
}

// Top ranks the members by how many of the sets by hold them, with SQUERYTOP.
func (c Commands) Top(ctx context.Context, of Expr, by []string, limit int64) Cmd[[]Scored] {
	q := c.query(of)
	return Cmd[[]Scored]{c.ask(ctx, "squerytop", q, "BY", q.by(by...), "LIMIT", limit), decodeScored}
}

// TopJaccard ranks by Jaccard similarity instead. The sorted set sizes has each member's own size.
func (c Commands) TopJaccard(ctx context.Context, of Expr, by []string, sizes string, limit int64) Cmd[[]Scored] {
	q := c.query(of)
	raw := c.ask(ctx, "squerytop", q, "BY", q.by(by...), "LIMIT", limit, "JACCARD", q.by(sizes))
	return Cmd[[]Scored]{raw, decodeScored}
}

// Facets counts the members that each of the sets by holds, with SQUERYFACETS.
func (c Commands) Facets(ctx context.Context, of Expr, by []string) Cmd[[]int64] {
	q := c.query(of)
	return Cmd[[]int64]{c.ask(ctx, "squeryfacets", q, "BY", q.by(by...)), func(raw *redis.Cmd) ([]int64, error) {
		counts, err := raw.Int64Slice()
		return counts[:min(len(counts), len(by))], err
	}}
}

// Stats sums up the members' scores in the sorted set scores, with SQUERYSTATS.
func (c Commands) Stats(ctx context.Context, of Expr, scores string) Cmd[Stats] {
	q := c.query(of)
	return Cmd[Stats]{c.ask(ctx, "squerystats", q, "OF", q.by(scores)), func(raw *redis.Cmd) (Stats, error) {
		return statsOf(raw.Val())
	}}
}

// StatsBy does the same for the members in each of the sets by.
func (c Commands) StatsBy(ctx context.Context, of Expr, scores string, by []string) Cmd[[]Stats] {
	q := c.query(of)
	raw := c.ask(ctx, "squerystats", q, "OF", q.by(scores), "BY", q.by(by...))
	return Cmd[[]Stats]{raw, func(raw *redis.Cmd) ([]Stats, error) {
		rows, err := raw.Slice()
		all := make([]Stats, min(len(rows), len(by)))
		for at := range all {
			if all[at], err = statsOf(rows[at]); err != nil {
				return nil, err
			}
		}
		return all, err
	}}
}

// Draw draws distinct members uniformly, with SQUERYDRAW.
func (c Commands) Draw(ctx context.Context, of Expr, count int64) Cmd[[]string] {
	return texts(c.ask(ctx, "squerydraw", c.query(of), "COUNT", count))
}

// DrawSeeded makes a draw that anyone can repeat from the members and the seed.
func (c Commands) DrawSeeded(ctx context.Context, of Expr, count int64, seed string) Cmd[[]string] {
	return texts(c.ask(ctx, "squerydraw", c.query(of), "COUNT", count, "SEED", seed))
}

// Store replaces key with the members and counts them, with SQUERYSTORE. A ttl of zero is none.
func (c Commands) Store(ctx context.Context, key string, of Expr, ttl time.Duration) Cmd[int64] {
	q := c.query(of)
	key = c.scope.prefix + key
	args := append([]any{"squerystore", key}, q.finish(key)...)
	if ttl != 0 {
		args = append(args, "PX", milliseconds(ttl))
	}
	return Cmd[int64]{c.send(ctx, 1, args, c.faultOf(q, key)), (*redis.Cmd).Int64}
}

// ExportRoaring gives the members, which must be integers, as a bitmap, with SQUERYEXPORT.
func (c Commands) ExportRoaring(ctx context.Context, of Expr, width Width) Cmd[[]byte] {
	return Cmd[[]byte]{c.ask(ctx, "squeryexport", c.query(of), string(width)), func(raw *redis.Cmd) ([]byte, error) {
		bitmap, err := raw.Text()
		return []byte(bitmap), err
	}}
}

// ImportRoaring replaces key with the integers of a bitmap and counts them, with SIMPORT.
func (c Commands) ImportRoaring(ctx context.Context, key string, width Width, bitmap []byte) Cmd[int64] {
	return Cmd[int64]{c.send(ctx, 1, []any{"simport", key, string(width), bitmap}, nil), (*redis.Cmd).Int64}
}

func (c Commands) query(of Expr) *query { return newQuery(c.scope, of) }

func (c Commands) ask(ctx context.Context, name string, q *query, options ...any) *redis.Cmd {
	args := slices.Concat([]any{name}, q.finish(c.neighbour()), options)
	return c.send(ctx, 3, args, c.faultOf(q, q.keys[0]))
}

func (c Commands) faultOf(q *query, routedBy string) error {
	if q.fault != nil {
		return q.fault
	}
	return c.checkShard(routedBy, q.keys...)
}

// It rounds up, since a time to live of zero would delete.
func milliseconds(d time.Duration) int64 {
	if d%time.Millisecond > 0 {
		return d.Milliseconds() + 1
	}
	return d.Milliseconds()
}

func texts(raw *redis.Cmd) Cmd[[]string] { return Cmd[[]string]{raw, (*redis.Cmd).StringSlice} }

// RESP2 gives a score as text, and RESP3 as a number.
func numberOf(reply any) (float64, error) {
	switch number := reply.(type) {
	case nil:
		return 0, nil
	case int64:
		return float64(number), nil
	case float64:
		return number, nil
	}
	return strconv.ParseFloat(fmt.Sprint(reply), 64)
}

func decodeScored(raw *redis.Cmd) ([]Scored, error) {
	items, err := raw.Slice()
	var flat []any
	for _, item := range items {
		if pair, ok := item.([]any); ok { // RESP3 gives pairs, and RESP2 does not
			flat = append(flat, pair...)
		} else {
			flat = append(flat, item)
		}
	}
	scored := make([]Scored, len(flat)/2)
	for at := range scored {
		scored[at].Member, _ = flat[2*at].(string)
		if scored[at].Score, err = numberOf(flat[2*at+1]); err != nil {
			return nil, err
		}
	}
	return scored, err
}

func statsOf(reply any) (Stats, error) {
	var numbers [4]float64
	row, _ := reply.([]any)
	if len(row) != len(numbers) {
		return Stats{}, fmt.Errorf("venn: unexpected statistics %v", reply)
	}
	for at := range numbers {
		var err error
		if numbers[at], err = numberOf(row[at]); err != nil {
			return Stats{}, err
		}
	}
	return Stats{int64(numbers[0]), numbers[1], numbers[2], numbers[3]}, nil
}
