package venn

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/redis/go-redis/v9"
)

// Both jobs work on a temporary key, whose time to live removes it even if this process dies.
const temporaryMark = "venn-temporary:"

// ErrLost fails a job whose temporary key expired or was evicted.
var ErrLost = errors.New("venn: the job's temporary key expired or was evicted")

// A JobOption changes how [Client.Stream] or [Client.Replace] works.
type JobOption func(*job)

// BatchSize sets the number of members in each request: 1,000 by default.
func BatchSize(members int) JobOption { return func(j *job) { j.batchSize = members } }

// MaxIdle sets the longest pause between two requests, after which the job fails: ten minutes by
// default.
func MaxIdle(pause time.Duration) JobOption { return func(j *job) { j.idle = pause } }

type job struct {
	rdb       redis.UniversalClient
	key       string
	batchSize int
	idle      time.Duration
}

func (c *Client) newJob(beside string, options []JobOption) (*job, error) {
	j := &job{c.rdb, besideKey(beside, temporaryMark+randomText()), 1000, 10 * time.Minute}
	for _, option := range options {
		option(j)
	}
	if j.batchSize < 1 || j.idle < time.Millisecond {
		return nil, errors.New("venn: BatchSize and MaxIdle must be positive")
	}
	return j, c.checkShard(beside, j.key)
}

// Its error would hide the job's own, and the key expires anyway.
func (j *job) discard(ctx context.Context) { j.rdb.Unlink(context.WithoutCancel(ctx), j.key) }

func randomText() string {
	var bytes [16]byte
	if _, err := rand.Read(bytes[:]); err != nil {
		panic(err)
	}
	return hex.EncodeToString(bytes[:])
}

// Stream yields each member once, in no order, from a result that is computed once. An error is the
// last thing that it yields.
func (c *Client) Stream(ctx context.Context, of Expr, options ...JobOption) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if err := c.stream(ctx, of, options, yield); err != nil {
			yield("", err)
		}
	}
}

func (c *Client) stream(ctx context.Context, of Expr, options []JobOption, yield func(string, error) bool) error {
	q := c.query(of)
	q.finish("venn")
	j, err := c.newJob(q.keys[0], options)
	if err != nil {
		return err
	}
	defer j.discard(ctx)
	left, err := c.Store(ctx, j.key, of, j.idle).Result()
	for err == nil && left > 0 {
		// Unlike a cursor of SSCAN, popping survives the key's move to another shard.
		tx := c.rdb.TxPipeline()
		batch := tx.SPopN(ctx, j.key, int64(j.batchSize))
		tx.PExpire(ctx, j.key, j.idle)
		if _, err := tx.Exec(ctx); err != nil {
			return err
		}
		if len(batch.Val()) == 0 {
			return fmt.Errorf("%w, with %d members left", ErrLost, left)
		}
		for _, member := range batch.Val() {
			if left--; !yield(member, nil) {
				return nil
			}
		}
	}
	return err
}

// Replace replaces a set at one instant, and counts its members. After a failure, such as an error
// from members, the set is as it was.
func (c *Client) Replace(ctx context.Context, key string, members iter.Seq2[string, error], options ...JobOption) (int64, error) {
	j, err := c.newJob(key, options)
	if err != nil {
		return 0, err
	}
	defer j.discard(ctx)
	var size int64
	var batch []any
	for member, err := range members {
		if err != nil {
			return 0, err
		}
		if batch = append(batch, member); len(batch) < j.batchSize {
			continue
		}
		if size, err = j.add(ctx, batch, size); err != nil {
			return 0, err
		}
		batch = batch[:0]
	}
	if size, err = j.add(ctx, batch, size); err != nil {
		return 0, err
	}
	tx := c.rdb.TxPipeline()
	if size == 0 {
		tx.Unlink(ctx, key)
	} else {
		tx.Persist(ctx, j.key)
		tx.Rename(ctx, j.key, key)
	}
	if _, err := tx.Exec(ctx); err != nil {
		return 0, err
	}
	return size, nil
}

// add gives the new size of the temporary set.
func (j *job) add(ctx context.Context, batch []any, size int64) (int64, error) {
	if len(batch) == 0 {
		return size, nil
	}
	tx := j.rdb.TxPipeline()
	existed := tx.Exists(ctx, j.key)
	tx.SAdd(ctx, j.key, batch...)
	tx.PExpire(ctx, j.key, j.idle)
	newSize := tx.SCard(ctx, j.key)
	if _, err := tx.Exec(ctx); err != nil {
		return 0, err
	}
	if size > 0 && existed.Val() == 0 {
		return 0, ErrLost
	}
	return newSize.Val(), nil
}

// Values makes a source for [Client.Replace] of members that are at hand.
func Values(members ...string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, member := range members {
			if !yield(member, nil) {
				return
			}
		}
	}
}
