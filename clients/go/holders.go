package venn

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

const keysPerScan = 1000

// SetsHolding lists the sets that hold a member, on all shards, among the keys that match a glob.
func (c *Client) SetsHolding(ctx context.Context, member, match string) ([]string, error) {
	var mutex sync.Mutex
	var found []string
	err := c.forEachPrimary(ctx, func(ctx context.Context, node Processor) error {
		for cursor := uint64(0); ; {
			scan := redis.NewScanCmd(ctx, nil, "scan", cursor, "MATCH", match, "MEMBER", member, "COUNT", keysPerScan)
			if err := node.Process(ctx, scan); err != nil {
				return err
			}
			var keys []string
			keys, cursor = scan.Val()
			mutex.Lock()
			found = append(found, keys...)
			mutex.Unlock()
			if cursor == 0 {
				return nil
			}
		}
	})
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(key string) bool { return strings.Contains(key, ":"+temporaryMark) })
	slices.Sort(found)
	return slices.Compact(found), nil
}

// RemoveEverywhere removes a member from those sets, and gives their names.
func (c *Client) RemoveEverywhere(ctx context.Context, member, match string) ([]string, error) {
	keys, err := c.SetsHolding(ctx, member, match)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(keys, keysPerScan) {
		pipe := c.rdb.Pipeline()
		for _, key := range some {
			pipe.SRem(ctx, key, member)
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func (c *Client) forEachPrimary(ctx context.Context, visit func(context.Context, Processor) error) error {
	visitNode := func(ctx context.Context, node *redis.Client) error { return visit(ctx, node) }
	switch rdb := c.rdb.(type) {
	case *redis.ClusterClient:
		return rdb.ForEachMaster(ctx, visitNode)
	case *redis.Ring:
		// A Ring passes over a shard that is down, and a scan without that one would seem whole.
		if rdb.Len() < max(1, len(rdb.Options().Addrs)) {
			return errors.New("venn: a shard of the Ring is down")
		}
		return rdb.ForEachShard(ctx, visitNode)
	default:
		return visit(ctx, rdb)
	}
}
