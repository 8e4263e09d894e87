package venn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Up to so many operands a difference is a chain, which is quicker. Past that a range is shorter.
const longestChain = 8

// A scope says where the keys of a command are. It is zero outside a partition.
type scope struct {
	prefix string
	marker string // the key that must exist in place of the required ones
}

// A query is an expression in the server's syntax, which names keys by their position.
type query struct {
	scope        scope
	text         string
	keys         []string
	positions    map[string]int
	requirements []any
	required     []string // as the expression names them
	nothingAt    int      // counted from 1
	fault        error
}

func newQuery(scope scope, of Expr) *query {
	q := &query{scope: scope, positions: map[string]int{}}
	if scope.marker != "" {
		q.keys, q.requirements = []string{scope.marker}, []any{"REQUIRE", "k1"}
	}
	q.text = q.write(of, false)
	return q
}

// by gives kA or kA..kB for these names.
func (q *query) by(names ...string) string { return q.mention(false, names...) }

func (q *query) mention(required bool, names ...string) string {
	if len(names) == 0 {
		return q.nothing()
	}
	keys := convert(names, func(name string) string { return q.scope.prefix + name })
	first, known := q.positions[keys[0]]
	end := min(first+len(keys), len(q.keys))
	if !known || !slices.Equal(q.keys[first:end], keys) || first < q.nothingAt && q.nothingAt <= end {
		first = len(q.keys)
		for _, key := range keys {
			q.positions[key] = len(q.keys)
			q.keys = append(q.keys, key)
		}
	}
	span := fmt.Sprintf("k%d", first+1)
	if len(keys) > 1 {
		span += fmt.Sprintf("..k%d", first+len(keys))
	}
	if required {
		q.required = append(q.required, names...)
		if q.scope.marker == "" {
			q.requirements = append(q.requirements, "REQUIRE", span)
		}
	}
	return span
}

// The syntax has no empty set, so a key that does not exist stands for it. finish names it.
func (q *query) nothing() string {
	if q.nothingAt == 0 {
		q.keys = append(q.keys, "")
		q.nothingAt = len(q.keys)
	}
	return fmt.Sprintf("k%d", q.nothingAt)
}

// finish gives the arguments from the expression to the last REQUIRE. If the expression has no key,
// it goes to the shard of the fallback.
func (q *query) finish(fallback string) []any {
	if q.nothingAt > 0 {
		neighbour := fallback
		if len(q.keys) > 1 {
			neighbour = q.keys[q.nothingAt%len(q.keys)]
		}
		q.keys[q.nothingAt-1] = besideKey(neighbour, "venn-nothing")
	}
	return slices.Concat([]any{q.text, len(q.keys)}, arguments(q.keys), q.requirements)
}

func (q *query) write(e Expr, required bool) string {
	switch e.kind {
	case kindKey:
		return q.mention(required, e.key)
	case kindBits:
		if q.scope.marker != "" {
			q.fault = errors.New("venn: a bitmap cannot be partitioned by member")
		}
		return "bits(" + q.mention(required, e.key) + ")"
	case kindComparison:
		left := q.mention(required, e.key) + e.comparator
		if e.otherKey != nil {
			left += q.mention(required, *e.otherKey) + "+"
		}
		return left + scoreText(e.bound)
	case kindRequired:
		return q.write(e.operands[0], true)
	case kindAll:
		if len(e.operands) == 0 {
			q.fault = errors.New("venn: All needs at least one operand")
			return q.nothing()
		}
		return "all(" + q.list(intersected(e), required) + ")"
	case kindAtLeast:
		return fmt.Sprintf("atleast(%d,%s)", e.count, q.list(e.operands, required))
	case kindExactly:
		return fmt.Sprintf("exactly(%d,%s)", e.count, q.list(e.operands, required))
	case kindMinus:
		if len(e.operands) <= longestChain {
			return q.chain(e.operands, "-", required)
		}
		return "(" + q.write(e.operands[0], required) + "-any(" + q.list(e.operands[1:], required) + "))"
	case kindXor:
		return q.chain(e.operands, "^", required)
	default:
		return "any(" + q.list(e.operands, required) + ")"
	}
}

func (q *query) chain(operands []Expr, operator string, required bool) string {
	parts := convert(operands, func(operand Expr) string { return q.write(operand, required) })
	return "(" + strings.Join(parts, operator) + ")"
}

// The server plans one intersection as a whole, and joins the two ends of a range of scores.
func intersected(e Expr) []Expr {
	if e.kind != kindAll || len(e.operands) == 0 {
		return []Expr{e}
	}
	return slices.Concat(convert(e.operands, intersected)...)
}

// A run of keys becomes a range, so the text stays short however many they are.
func (q *query) list(operands []Expr, required bool) string {
	if len(operands) == 0 {
		return q.nothing()
	}
	var parts, run []string
	for at, operand := range operands {
		if operand.kind != kindKey {
			parts = append(parts, q.write(operand, required))
			continue
		}
		run = append(run, operand.key)
		if at+1 == len(operands) || operands[at+1].kind != kindKey {
			parts, run = append(parts, q.mention(required, run...)), nil
		}
	}
	return strings.Join(parts, ",")
}

func scoreText(score float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(score, 'g', -1, 64), "+"))
}
