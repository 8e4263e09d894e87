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
	ring   *redis.Ring // nil for any other client
	pinned string      // the one shard of the Ring that to reaches, if so
	scope  scope
}

// A Client has the commands, and jobs that take many of them. It is safe for concurrent use.
type Client struct {
	Commands
	rdb redis.UniversalClient
}

// New wraps a client, which stays yours to use and to close.
func New(rdb redis.UniversalClient) *Client {
	ring, _ := rdb.(*redis.Ring)
	return &Client{Commands{to: rdb, ring: ring}, rdb}
}

// With gives the same commands on a pipeline or a transaction of the same client.
//
// In a Ring's Watch, With(tx) refuses the keys of other shards. A pipeline of that tx does not tell
// its shard, so name both: With(tx).With(pipe).
func (c Commands) With(pipe Processor) Commands {
	c.to = pipe
	if node, isOneNode := pipe.(fmt.Stringer); isOneNode && c.ring != nil {
		c.pinned = node.String()
	}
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

// A refusal is the error of a command that is found wrong before it is sent. It passes for the
// server's, since go-redis would give any other to all the commands of a pipeline.
type refusal struct{ error }

func (refusal) RedisError()     {}
func (r refusal) Unwrap() error { return r.error }

// A standIn takes such a command's place in a pipeline, under a name that the server does not know.
// So it fails alone in a plain pipeline, and aborts the MULTI that it is in.
type standIn struct{ *redis.Cmd }

// SetErr keeps the refusal, which says more than the server's reply.
func (standIn) SetErr(error) {}

// send routes by args[keyAt], where go-redis would take the first argument for a key.
func (c Commands) send(ctx context.Context, keyAt int8, args []any, fault error) *redis.Cmd {
	if fault == nil {
		fault = c.checkRoute(args[keyAt].(string))
	}
	if fault != nil {
		cmd := redis.NewCmd(ctx, "venn-refused", args[keyAt])
		cmd.SetErr(refusal{fault})
		if pipe, isQueued := c.to.(redis.Pipeliner); isQueued {
			_ = pipe.Process(ctx, standIn{cmd}) // it only queues
		}
		return cmd
	}
	cmd := redis.NewCmd(ctx, args...)
	cmd.SetFirstKeyPos(keyAt)
	_ = c.to.Process(ctx, cmd) // the command keeps its error
	return cmd
}

// checkRoute refuses what a Ring would send to a shard that does not have the key.
func (c Commands) checkRoute(key string) error {
	if c.pinned != "" {
		shard, err := c.ring.GetShardClientForKey(key)
		if err == nil && shard.String() != c.pinned {
			return fmt.Errorf("%w: %q is not on the shard of the watched keys", ErrCrossShard, key)
		}
		return err
	}
	if _, isQueued := c.to.(redis.Pipeliner); isQueued && c.ring != nil && key == "" {
		return errors.New("venn: a Ring's pipeline sends the empty key to a random shard")
	}
	return nil
}

func (c Commands) checkShard(first string, others ...string) error {
	for _, key := range others {
		if c.ring != nil && hashedPart(key) != hashedPart(first) {
			return fmt.Errorf("%w: %q and %q", ErrCrossShard, first, key)
		}
	}
	return nil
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
