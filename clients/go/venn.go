// Package venn adds typed calls for Venn's own commands to a go-redis Client, ClusterClient or
// Ring, and sends each to the shard that has its keys.
//
//	audience := venn.Any(week...).And(venn.Score("age").Between(25, 34)).Minus(venn.Required("opted-out"))
//	count, err := venn.New(rdb).Count(ctx, audience).Result()
package venn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

// ErrCrossShard refuses a command on a Ring whose keys have different hash tags. The shard that
// got it would take the keys of the others for empty sets.
var ErrCrossShard = errors.New("venn: the keys of one command on a Ring must share a hash tag")

var errNoReply = errors.New("venn: the command has no reply: its pipeline has not run")

// A Processor runs or queues commands, as a redis.Pipeliner, a *redis.Tx and any client do.
type Processor interface {
	Process(ctx context.Context, cmd redis.Cmder) error
}

// Commands has Venn's own commands. Each is one request, so each sees one instant.
type Commands struct {
	to     Processor
	onRing bool
	scope  scope
}

// A Client has the commands, and jobs that take many of them. It is safe for concurrent use.
type Client struct {
	Commands
	rdb redis.UniversalClient
}

// New wraps a client, which stays yours to use and to close.
func New(rdb redis.UniversalClient) *Client {
	_, onRing := rdb.(*redis.Ring)
	return &Client{Commands{to: rdb, onRing: onRing}, rdb}
}

// With gives the same commands on a pipeline or a transaction of the same client.
func (c Commands) With(pipe Processor) Commands {
	c.to = pipe
	return c
}

// A Cmd is a command and its result. In a pipeline the result is there after Exec.
type Cmd[T any] struct {
	raw    *redis.Cmd
	decode func(*redis.Cmd) (T, error)
}

// Result returns the value, or the command's error.
func (c Cmd[T]) Result() (T, error) {
	var zero T
	if err := c.raw.Err(); err != nil {
		return zero, err
	}
	if c.raw.Val() == nil {
		return zero, errNoReply
	}
	return c.decode(c.raw)
}

// Val returns the value, which is zero after an error.
func (c Cmd[T]) Val() T {
	value, _ := c.Result()
	return value
}

// Err returns the command's error.
func (c Cmd[T]) Err() error {
	_, err := c.Result()
	return err
}

// A refusal is an argument that cannot be written. A command that is found wrong before it is sent
// thus fails its whole transaction, where leaving it out would let the rest run.
type refusal struct{ err error }

func (r refusal) MarshalBinary() ([]byte, error) { return nil, r.err }

// send routes by args[keyAt], where go-redis would take the first argument for a key.
func (c Commands) send(ctx context.Context, keyAt int8, args []any, fault error) *redis.Cmd {
	if fault != nil {
		args = []any{args[0], args[keyAt], refusal{fault}}
		keyAt = 1
	}
	cmd := redis.NewCmd(ctx, args...)
	cmd.SetFirstKeyPos(keyAt)
	_ = c.to.Process(ctx, cmd) // the command keeps its error
	return cmd
}

func (c Commands) checkShard(first string, others ...string) error {
	for _, key := range others {
		if c.onRing && hashedPart(key) != hashedPart(first) {
			return fmt.Errorf("%w: %q and %q", ErrCrossShard, first, key)
		}
	}
	return nil
}

func hashedPart(key string) string {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		return tag
	}
	return key
}

// besideKey gives another name on the shard of a key. It begins with that key, for the sake of ACL
// patterns.
func besideKey(key, suffix string) string {
	if hashedPart(key) != key {
		return key + ":" + suffix
	}
	return key + "{" + key + "}:" + suffix
}

func convert[From, To any](items []From, change func(From) To) []To {
	changed := make([]To, len(items))
	for at, item := range items {
		changed[at] = change(item)
	}
	return changed
}

func arguments(texts []string) []any {
	return convert(texts, func(text string) any { return text })
}
