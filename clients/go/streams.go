package venn

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// Both jobs work on a temporary key, whose time to live removes it even if this process dies.
const temporaryMark = "venn-temporary:"

const (
	slotMovePatience = 30 * time.Second
	retryPause       = 50 * time.Millisecond
	mostResends      = 3
)

// ErrUnconfirmed fails a Replace whose last step may have run, as when its reply is lost. The set is
// either the old one or the new one.
var ErrUnconfirmed = errors.New("venn: the set may or may not have been replaced")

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
	first     any // the first member that Replace added
}

func (c *Client) newJob(beside string, options []JobOption) (*job, error) {
	j := &job{rdb: c.rdb, key: besideKey(beside, temporaryMark+randomText()), batchSize: 1000, idle: 10 * time.Minute}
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

// transact runs a step that is safe to repeat. go-redis does not send a transaction again when its
// reply is lost, or when a moving slot has parted its keys.
func (j *job) transact(ctx context.Context, queue func(redis.Pipeliner)) error {
	_, onCluster := j.rdb.(*redis.ClusterClient)
	deadline := time.Now().Add(slotMovePatience)
	for resends := 0; ; {
		tx := j.rdb.TxPipeline()
		queue(tx)
		cmds, err := tx.Exec(ctx)
		for _, cmd := range cmds {
			if redis.HasErrorPrefix(err, "EXECABORT") && cmd.Err() != nil {
				err = cmd.Err() // which says why, unless it was a redirection
			}
		}
		isRedirected := onCluster && redis.HasErrorPrefix(err, "EXECABORT")
		if isRedirected {
			err = fmt.Errorf("venn: the slot is moving, and the transaction got ASK or MOVED: %w", err)
		}
		isMoving := isRedirected || onCluster && slices.ContainsFunc([]string{"TRYAGAIN", "ASK", "MOVED"},
			func(code string) bool { return redis.HasErrorPrefix(err, code) })
		isCut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*net.OpError))
		switch {
		case isMoving && time.Now().Before(deadline):
			j.rdb.PExpire(ctx, j.key, j.idle) // go-redis may have redirected a PERSIST on its own
		case isCut && resends < mostResends:
			resends++
		default:
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w, after %w", ctx.Err(), err)
		case <-time.After(retryPause):
		}
	}
}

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
	var members []string
	for err == nil && left > 0 {
		// Unlike a cursor of SSCAN, this survives the key's move to another shard. Unlike SPOP, it
		// removes only what has arrived, so it can be sent again when a reply is lost.
		var batch *redis.StringSliceCmd
		if err := j.transact(ctx, func(tx redis.Pipeliner) {
			if len(members) > 0 {
				tx.SRem(ctx, j.key, members)
			}
			tx.PExpire(ctx, j.key, j.idle)
			batch = tx.SRandMemberN(ctx, j.key, int64(j.batchSize))
		}); err != nil {
			return err
		}
		if members = batch.Val(); len(members) == 0 {
			return fmt.Errorf("%w, with %d members left", ErrLost, left)
		}
		for _, member := range members {
			if left--; !yield(member, nil) {
				return nil
			}
		}
	}
	return err
}

// Replace replaces a set at one instant, and counts its members. After a failure, such as an error
// from members, the set is as it was, unless the error is [ErrUnconfirmed].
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
	if err := j.commit(ctx, key, size); err != nil {
		return 0, err
	}
	return size, nil
}

// commit puts the temporary set in the place of key.
func (j *job) commit(ctx context.Context, key string, size int64) error {
	// After the last step, a temporary key that is gone may be one that was renamed.
	exists, err := j.rdb.PExpire(ctx, j.key, j.idle).Result()
	if err != nil {
		return err
	}
	if size > 0 && !exists {
		return ErrLost
	}
	if size == 0 {
		err = j.rdb.Unlink(ctx, key).Err()
	} else {
		err = j.transact(ctx, func(tx redis.Pipeliner) {
			tx.Persist(ctx, j.key)
			tx.Rename(ctx, j.key, key)
		})
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnconfirmed, err)
	}
	return nil
}

// add gives the new size of the temporary set.
func (j *job) add(ctx context.Context, batch []any, size int64) (int64, error) {
	if len(batch) == 0 {
		return size, nil
	}
	if size == 0 {
		j.first = batch[0]
	}
	var isIntact *redis.BoolCmd
	var newSize *redis.IntCmd
	if err := j.transact(ctx, func(tx redis.Pipeliner) {
		// EXISTS would be fooled by a batch that is sent twice, the first time to a lost key.
		isIntact = tx.SIsMember(ctx, j.key, j.first)
		tx.SAdd(ctx, j.key, batch...)
		tx.PExpire(ctx, j.key, j.idle)
		newSize = tx.SCard(ctx, j.key)
	}); err != nil {
		return 0, err
	}
	if size > 0 && !isIntact.Val() {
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
