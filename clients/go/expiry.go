package venn

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// An Expiry says when members go. Make one with [In], [At] or [KeepTTL].
type Expiry struct {
	option    string
	time      int64
	condition Condition
}

// In has members go after that long.
func In(ttl time.Duration) Expiry { return Expiry{option: "PX", time: milliseconds(ttl)} }

// At has members go at that time.
func At(deadline time.Time) Expiry { return Expiry{option: "PXAT", time: deadline.UnixMilli()} }

// KeepTTL has [Commands.AddExpiring] leave the deadlines that there are.
func KeepTTL() Expiry { return Expiry{option: "KEEPTTL"} }

// If adds a condition.
func (e Expiry) If(condition Condition) Expiry {
	e.condition = condition
	return e
}

// A Condition limits when an Expiry applies.
type Condition string

// The first two are for [Commands.AddExpiring], and the others for [Commands.ExpireMembers].
const (
	NoneExist   Condition = "MNX"
	AllExist    Condition = "MXX"
	HasNoTTL    Condition = "NX"
	HasTTL      Condition = "XX"
	GoesLater   Condition = "GT"
	GoesEarlier Condition = "LT"
)

// An Outcome is what [Commands.ExpireMembers] did to one member.
type Outcome int64

// These are the server's codes.
const (
	MemberAbsent      Outcome = -2
	DeadlineUnchanged Outcome = 0 // the condition was not met
	DeadlineSet       Outcome = 1
	MemberRemoved     Outcome = 2 // its time had come
)

// A Lifetime is what is known of one member's deadline.
type Lifetime[T time.Duration | time.Time] struct {
	Exists, Expires bool
	Value           T // zero unless it expires
}

// AddExpiring adds members with a deadline, or renews them, with SADDEX. It tells whether anything
// changed.
func (c Commands) AddExpiring(ctx context.Context, key string, expiry Expiry, members ...string) Cmd[bool] {
	args := []any{"saddex", key, expiry.option}
	if expiry.option != "KEEPTTL" {
		args = append(args, expiry.time)
	}
	return Cmd[bool]{c.onMembers(ctx, expiry.conditioned(args), members, nil), (*redis.Cmd).Bool}
}

// ExpireMembers sets the deadlines of those members that exist, with SPEXPIRE or SPEXPIREAT.
func (c Commands) ExpireMembers(ctx context.Context, key string, expiry Expiry, members ...string) Cmd[[]Outcome] {
	name, fault := "spexpire", error(nil)
	if expiry.option == "PXAT" {
		name = "spexpireat"
	} else if expiry.option != "PX" {
		fault = errors.New("venn: ExpireMembers needs an Expiry from In or At")
	}
	raw := c.onMembers(ctx, expiry.conditioned([]any{name, key, expiry.time}), members, fault)
	return forEachMember(raw, func(code int64) Outcome { return Outcome(code) })
}

// MemberTTLs gives the time that each member has left, with SPTTL.
func (c Commands) MemberTTLs(ctx context.Context, key string, members ...string) Cmd[[]Lifetime[time.Duration]] {
	raw := c.onMembers(ctx, []any{"spttl", key}, members, nil)
	return lifetimes(raw, func(left int64) time.Duration {
		return time.UnixMilli(left).Sub(time.UnixMilli(0)) // which saturates, at 292 years
	})
}

// MemberDeadlines gives the time at which each member goes, with SPEXPIRETIME.
func (c Commands) MemberDeadlines(ctx context.Context, key string, members ...string) Cmd[[]Lifetime[time.Time]] {
	return lifetimes(c.onMembers(ctx, []any{"spexpiretime", key}, members, nil), time.UnixMilli)
}

// PersistMembers clears deadlines and tells which members had one, with SPERSIST.
func (c Commands) PersistMembers(ctx context.Context, key string, members ...string) Cmd[[]bool] {
	raw := c.onMembers(ctx, []any{"spersist", key}, members, nil)
	return forEachMember(raw, func(code int64) bool { return code == 1 })
}

func (e Expiry) conditioned(args []any) []any {
	if e.condition == "" {
		return args
	}
	return append(args, string(e.condition))
}

func (c Commands) onMembers(ctx context.Context, args []any, members []string, fault error) *redis.Cmd {
	return c.send(ctx, 1, slices.Concat(args, []any{"MEMBERS", len(members)}, arguments(members)), fault)
}

func forEachMember[T any](raw *redis.Cmd, meaning func(int64) T) Cmd[[]T] {
	return Cmd[[]T]{raw, func(raw *redis.Cmd) ([]T, error) {
		codes, err := raw.Int64Slice()
		return convert(codes, meaning), err
	}}
}

func lifetimes[T time.Duration | time.Time](raw *redis.Cmd, value func(int64) T) Cmd[[]Lifetime[T]] {
	return forEachMember(raw, func(code int64) Lifetime[T] {
		if code < 0 {
			return Lifetime[T]{Exists: code == -1}
		}
		return Lifetime[T]{true, true, value(code)}
	})
}
