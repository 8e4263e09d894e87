package venn

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// The layout of keys is shared with the npm package, and stated in docs/clients.md.
const (
	mostPartitions = 16384
	recordPrefix   = "crc32/"
)

var (
	// ErrFamilyExists refuses to create a partitioned family a second time.
	ErrFamilyExists = errors.New("venn: the partitioned family exists already")
	// ErrNoFamily refuses to open one that has not been created.
	ErrNoFamily = errors.New("venn: there is no such partitioned family")
)

// Partitioned is a family of sets that are spread over shards by member, all in the same way, so
// that they can be combined. A call asks every partition, each at its own instant, and fails if one
// is missing. Otherwise its queries are those of [Commands].
type Partitioned struct {
	client *Client
	scopes []scope
}

func (c *Client) newPartitioned(family string, partitions int) (*Partitioned, error) {
	if partitions < 1 || partitions > mostPartitions {
		return nil, fmt.Errorf("venn: there must be from 1 to %d partitions", mostPartitions)
	}
	if strings.ContainsAny(family, "{}") {
		return nil, errors.New("venn: braces in a family's name would defeat its hash tags")
	}
	scopes := make([]scope, partitions)
	for at := range scopes {
		tag := fmt.Sprintf("{%s:%d}", family, at)
		scopes[at] = scope{prefix: tag + ":", marker: fmt.Sprintf("%s/%d", tag, partitions)}
	}
	return &Partitioned{c, scopes}, nil
}

func recordKey(family string) string { return "{" + family + "}:partitioning" }

// CreatePartitioned records a new family of partitioned sets.
func (c *Client) CreatePartitioned(ctx context.Context, family string, partitions int) (*Partitioned, error) {
	p, err := c.newPartitioned(family, partitions)
	if err != nil {
		return nil, err
	}
	isNew, err := c.rdb.SetNX(ctx, recordKey(family), recordPrefix+strconv.Itoa(partitions), 0).Result()
	if err != nil {
		return nil, err
	}
	if !isNew {
		return nil, fmt.Errorf("%w: %q", ErrFamilyExists, family)
	}
	pipe := c.rdb.Pipeline()
	for at, scope := range p.scopes {
		// A query refuses a string among its keys, and RemoveEverywhere could empty a set.
		pipe.ZAdd(ctx, scope.marker, redis.Z{Member: "partition", Score: float64(at)})
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// OpenPartitioned opens a family that has been created, in this language or another.
func (c *Client) OpenPartitioned(ctx context.Context, family string) (*Partitioned, error) {
	record, err := c.rdb.Get(ctx, recordKey(family)).Result()
	if errors.Is(err, redis.Nil) {
		return nil, fmt.Errorf("%w: %q", ErrNoFamily, family)
	}
	if err != nil {
		return nil, err
	}
	number, isKnown := strings.CutPrefix(record, recordPrefix)
	partitions, err := strconv.Atoi(number)
	if !isKnown || err != nil {
		return nil, fmt.Errorf("venn: unknown partitioning %q", record)
	}
	return c.newPartitioned(family, partitions)
}

// Key gives the key in which a set has this member, for any other command.
func (p *Partitioned) Key(name, member string) string {
	return p.scopes[p.partitionOf(member)].prefix + name
}

// Keys gives all the keys of a set.
func (p *Partitioned) Keys(name string) []string {
	return convert(p.scopes, func(s scope) string { return s.prefix + name })
}

// Add counts the members that are new.
func (p *Partitioned) Add(ctx context.Context, name string, members ...string) (int64, error) {
	return p.write(ctx, "sadd", name, p.group(members))
}

// Remove counts the members that it removed.
func (p *Partitioned) Remove(ctx context.Context, name string, members ...string) (int64, error) {
	return p.write(ctx, "srem", name, p.group(members))
}

// AddScores sets scores in a sorted set, and counts the members that are new.
func (p *Partitioned) AddScores(ctx context.Context, name string, items ...Scored) (int64, error) {
	groups := map[int][]any{}
	for _, item := range items {
		at := p.partitionOf(item.Member)
		groups[at] = append(groups[at], scoreText(item.Score), item.Member)
	}
	return p.write(ctx, "zadd", name, groups)
}

// Integers go in blocks of 65,536, so that dense ids stay dense, and small in memory.
func (p *Partitioned) partitionOf(member string) int {
	if integer, ok := integerOf(member); ok {
		member = strconv.FormatInt(integer>>16, 10)
	}
	return int(crc32.ChecksumIEEE([]byte(member)) % uint32(len(p.scopes)))
}

func (p *Partitioned) group(members []string) map[int][]any {
	groups := map[int][]any{}
	for _, member := range members {
		at := p.partitionOf(member)
		groups[at] = append(groups[at], member)
	}
	return groups
}

func (p *Partitioned) write(ctx context.Context, command, name string, groups map[int][]any) (int64, error) {
	var markers []string
	var requests [][]any
	for at, args := range groups {
		markers = append(markers, p.scopes[at].marker)
		requests = append(requests, append([]any{command, p.scopes[at].prefix + name}, args...))
	}
	found, err := p.exist(ctx, markers)
	if err != nil {
		return 0, err
	}
	if at := slices.Index(found, 0); at >= 0 {
		return 0, fmt.Errorf("venn: required key %q does not exist", markers[at])
	}
	return total(p.integers(ctx, requests))
}

func (p *Partitioned) exist(ctx context.Context, keys []string) ([]int64, error) {
	return p.integers(ctx, convert(keys, func(key string) []any { return []any{"exists", key} }))
}

func (p *Partitioned) integers(ctx context.Context, requests [][]any) ([]int64, error) {
	return gather(ctx, p.client, len(requests), func(c Commands, at int) Cmd[int64] {
		return Cmd[int64]{c.send(ctx, 1, requests[at], nil), (*redis.Cmd).Int64}
	})
}

// askAll puts a question about an expression to every partition.
func askAll[T any](ctx context.Context, p *Partitioned, of Expr, ask func(Commands) Cmd[T]) ([]T, error) {
	// A set exists if any of its partitions does.
	for _, name := range slices.Compact(newQuery(p.scopes[0], of).required) {
		found, err := total(p.exist(ctx, p.Keys(name)))
		if err != nil {
			return nil, err
		}
		if found == 0 {
			return nil, fmt.Errorf("venn: required set %q does not exist", name)
		}
	}
	return gather(ctx, p.client, len(p.scopes), func(c Commands, at int) Cmd[T] {
		c.scope = p.scopes[at]
		return ask(c)
	})
}

// gather runs so many commands in one pipeline.
func gather[T any](ctx context.Context, client *Client, count int, queue func(Commands, int) Cmd[T]) ([]T, error) {
	pipe := client.rdb.Pipeline()
	cmds := make([]Cmd[T], count)
	for at := range cmds {
		cmds[at] = queue(client.With(pipe), at)
	}
	isMoving := func(err error) bool { return redis.HasErrorPrefix(err, "TRYAGAIN") }
	if _, err := pipe.Exec(ctx); err != nil && !isMoving(err) {
		return nil, err
	}
	results := make([]T, count)
	for at, cmd := range cmds {
		// go-redis waits for a slot to move only for a command that is sent alone.
		if isMoving(cmd.raw.Err()) {
			_ = client.rdb.Process(ctx, cmd.raw) // the command keeps its error
		}
		var err error
		if results[at], err = cmd.Result(); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func total(numbers []int64, err error) (int64, error) {
	var sum int64
	for _, number := range numbers {
		sum += number
	}
	return sum, err
}
