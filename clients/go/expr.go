package venn

import "slices"

// An Expr is a set that the server computes. It never changes, so it can be kept and built upon.
// The zero Expr is the empty set.
type Expr struct {
	kind     kind
	key      string
	operands []Expr
	count    int

	comparator string
	bound      float64 // or the offset, if there is another key
	otherKey   *string
}

type kind int

const (
	kindAny kind = iota
	kindAll
	kindAtLeast
	kindExactly
	kindMinus
	kindXor
	kindRequired
	kindKey
	kindBits
	kindComparison
)

// An Operand is a key's name, or an expression.
type Operand interface{ string | Expr }

func exprOf[T Operand](operand T) Expr {
	if key, ok := any(operand).(string); ok {
		return Set(key)
	}
	return any(operand).(Expr)
}

// Set has the members of a key. A key that does not exist is empty, unless it is [Required].
func Set(key string) Expr { return Expr{kind: kindKey, key: key} }

// Bits has the positions of the ones in a bitmap string.
func Bits(key string) Expr { return Expr{kind: kindBits, key: key} }

// Required has the same members, but the command fails unless every key in the operand exists.
func Required[T Operand](operand T) Expr {
	return Expr{kind: kindRequired, operands: []Expr{exprOf(operand)}}
}

// Any has the members in one or more of the operands. Of no operands, it is empty.
func Any[T Operand](operands ...T) Expr {
	return Expr{kind: kindAny, operands: convert(operands, exprOf)}
}

// All has the members in every operand. There must be at least one.
func All[T Operand](operands ...T) Expr {
	return Expr{kind: kindAll, operands: convert(operands, exprOf)}
}

// AtLeast has the members in count or more of the operands.
func AtLeast[T Operand](count int, operands ...T) Expr {
	return Expr{kind: kindAtLeast, count: count, operands: convert(operands, exprOf)}
}

// Exactly has the members in just count of the operands.
func Exactly[T Operand](count int, operands ...T) Expr {
	return Expr{kind: kindExactly, count: count, operands: convert(operands, exprOf)}
}

// And has the members that every one of the others has too.
func (e Expr) And(others ...Expr) Expr { return e.chain(kindAll, others...) }

// Or has these members, and those of the others.
func (e Expr) Or(others ...Expr) Expr { return e.chain(kindAny, others...) }

// Minus has the members that none of the others has.
func (e Expr) Minus(others ...Expr) Expr { return e.chain(kindMinus, others...) }

// Xor has the members that are in exactly one of the two.
func (e Expr) Xor(other Expr) Expr { return e.chain(kindXor, other) }

// A chain that is built in a loop stays flat, since the server limits depth.
func (e Expr) chain(kind kind, others ...Expr) Expr {
	first := []Expr{e}
	if e.kind == kind {
		first = e.operands
	}
	return Expr{kind: kind, operands: slices.Concat(first, others)}
}

// A Score names a sorted set, as in Score("age").Gte(18). Comparing it gives the members that pass.
type Score string

// Lt has the members whose score is less than the bound.
func (s Score) Lt(bound float64) Expr { return s.compare("<", bound, nil) }

// Lte has the members whose score is at most the bound.
func (s Score) Lte(bound float64) Expr { return s.compare("<=", bound, nil) }

// Eq has the members with that score.
func (s Score) Eq(score float64) Expr { return s.compare("=", score, nil) }

// Gte has the members whose score is at least the bound.
func (s Score) Gte(bound float64) Expr { return s.compare(">=", bound, nil) }

// Gt has the members whose score is more than the bound.
func (s Score) Gt(bound float64) Expr { return s.compare(">", bound, nil) }

// Between includes both ends.
func (s Score) Between(least, greatest float64) Expr { return s.Gte(least).And(s.Lte(greatest)) }

// LtScore has the members of both whose score here is less than that in other, plus the offset.
func (s Score) LtScore(other string, offset float64) Expr { return s.compare("<", offset, &other) }

// LteScore is like [Score.LtScore], for at most.
func (s Score) LteScore(other string, offset float64) Expr { return s.compare("<=", offset, &other) }

// EqScore is like [Score.LtScore], for equal.
func (s Score) EqScore(other string, offset float64) Expr { return s.compare("=", offset, &other) }

// GteScore is like [Score.LtScore], for at least.
func (s Score) GteScore(other string, offset float64) Expr { return s.compare(">=", offset, &other) }

// GtScore is like [Score.LtScore], for more.
func (s Score) GtScore(other string, offset float64) Expr { return s.compare(">", offset, &other) }

func (s Score) compare(comparator string, bound float64, otherKey *string) Expr {
	return Expr{kind: kindComparison, key: string(s), comparator: comparator, bound: bound, otherKey: otherKey}
}
