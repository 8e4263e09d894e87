package venn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

const keysPerScan = 1000

// SetsHolding lists the sets that hold a member, on all shards, among the keys that match a glob.
// An empty glob is "*".
func (c *Client) SetsHolding(ctx context.Context, member, match string) ([]string, error) {
	return c.scan(ctx, member, match, func(redis.UniversalClient, []string) error { return nil })
}

// RemoveEverywhere removes a member from those sets, and gives their names.
func (c *Client) RemoveEverywhere(ctx context.Context, member, match string) ([]string, error) {
	return c.scan(ctx, member, match, func(node redis.UniversalClient, keys []string) error {
		// A cluster follows a key that moves. A Ring whose shards have changed may look elsewhere.
		if c.ring == nil {
			node = c.rdb
		}
		pipe := node.Pipeline()
		for _, key := range keys {
			pipe.SRem(ctx, key, member)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}

// scan visits the sets a page at a time, and gives them all.
func (c *Client) scan(ctx context.Context, member, match string, visit func(redis.UniversalClient, []string) error) ([]string, error) {
	var mutex sync.Mutex
	var found []string
	err := c.forEachPrimary(ctx, func(ctx context.Context, node redis.UniversalClient) error {
		for cursor := uint64(0); ; {
			scan := redis.NewScanCmd(ctx, nil, "scan", cursor, "MATCH", cmp.Or(match, "*"), "MEMBER", member, "COUNT", keysPerScan)
			if err := node.Process(ctx, scan); err != nil {
				return err
			}
			var keys []string
			keys, cursor = scan.Val()
			keys = slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(key, ":"+temporaryMark) })
			mutex.Lock()
			found = append(found, keys...)
			mutex.Unlock()
			if err := visit(node, keys); err != nil || cursor == 0 {
				return err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

func (c *Client) forEachPrimary(ctx context.Context, visit func(context.Context, redis.UniversalClient) error) error {
	switch rdb := c.rdb.(type) {
	case *redis.ClusterClient:
		return rdb.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error { return visit(ctx, node) })
	case *redis.Ring:
		// A Ring passes over a shard that is down, and a scan without that one would seem whole.
		live := rdb.GetShardClients()
		all, err := countShards(rdb)
		if err != nil {
			return err
		}
		if len(live) < max(1, all) {
			return errors.New("venn: a shard of the Ring is down")
		}
		errs := make(chan error, len(live))
		for _, node := range live {
			go func() { errs <- visit(ctx, node) }()
		}
		for range live {
			err = cmp.Or(err, <-errs)
		}
		return err
	default:
		return visit(ctx, rdb)
	}
}

// countShards includes those that are down. It reads private fields because no method of a Ring
// tells of them, and Options().Addrs does not follow SetAddrs.
func countShards(ring *redis.Ring) (count int, err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("venn: cannot count the shards of this Ring, with go-redis %s", redis.Version())
		}
	}()
	sharding := reflect.ValueOf(ring).Elem().FieldByName("sharding").Elem()
	mutex := sharding.FieldByName("mu")
	lock := reflect.NewAt(mutex.Type(), mutex.Addr().UnsafePointer()).Interface().(*sync.RWMutex)
	lock.RLock()
	defer lock.RUnlock()
	if shards := sharding.FieldByName("shards"); !shards.IsNil() { // as it is after Close
		count = shards.Elem().FieldByName("list").Len()
	}
	return count, nil
}
