/** A key's name, or an expression. */
export type Operand = string | Expression;
/** Operands one by one, in arrays, or both. */
export type Operands = readonly (Operand | readonly Operand[])[];

type Comparator = "<" | "<=" | "=" | ">=" | ">";

/** What an expression is made of. */
export type Term =
  | { kind: "key" | "bits"; key: string }
  | { kind: "comparison"; key: string; comparator: Comparator; to: number | Score }
  | { kind: "any" | "all" | "minus" | "xor" | "required"; terms: readonly Term[] }
  | { kind: "atleast" | "exactly"; count: number; terms: readonly Term[] };

export function termOf(operand: Operand): Term {
  if (typeof operand === "string") return { kind: "key", key: operand };
  if (operand instanceof Expression) return operand.term;
  throw new TypeError(`an operand must be a key's name or an expression, not ${typeof operand}`);
}

const termsOf = (operands: Operands): Term[] => operands.flat().map(termOf);

/** A set that the server computes. It never changes, so it can be kept and built upon. */
export class Expression {
  constructor(readonly term: Term) {}

  /** The members that every one of the others has too. */
  and(...others: Operands): Expression {
    return this.chain("all", others);
  }

  /** These members, and those of the others. */
  or(...others: Operands): Expression {
    return this.chain("any", others);
  }

  /** The members that none of the others has. */
  minus(...others: Operands): Expression {
    return this.chain("minus", others);
  }

  /** The members that are in exactly one of the two. */
  xor(other: Operand): Expression {
    return this.chain("xor", [other]);
  }

  // A chain that is built in a loop stays flat, since the server limits depth.
  private chain(kind: "all" | "any" | "minus" | "xor", others: Operands): Expression {
    const first = this.term.kind === kind ? this.term.terms : [this.term];
    return new Expression({ kind, terms: first.concat(termsOf(others)) });
  }
}

/** The scores of a sorted set. Comparing them gives the members that pass. */
export class Score {
  constructor(
    readonly key: string,
    readonly offset = 0,
  ) {}

  /** For the right side of a comparison, as in `score("paid").lte(score("viewed").plus(3600))`. */
  plus(offset: number): Score {
    return new Score(this.key, this.offset + offset);
  }

  lt(bound: number | Score): Expression {
    return this.compare("<", bound);
  }

  lte(bound: number | Score): Expression {
    return this.compare("<=", bound);
  }

  eq(bound: number | Score): Expression {
    return this.compare("=", bound);
  }

  gte(bound: number | Score): Expression {
    return this.compare(">=", bound);
  }

  gt(bound: number | Score): Expression {
    return this.compare(">", bound);
  }

  /** Includes both ends. */
  between(least: number | Score, greatest: number | Score): Expression {
    return this.gte(least).and(this.lte(greatest));
  }

  private compare(comparator: Comparator, to: number | Score): Expression {
    if (this.offset !== 0) throw new TypeError("plus() belongs on the right of a comparison");
    return new Expression({ kind: "comparison", key: this.key, comparator, to });
  }
}

/** The members of a key. A key that does not exist is empty, unless it is {@link required}. */
export const set = (key: string): Expression => new Expression(termOf(key));

/** The members in one or more of the operands. Of no operands, it is empty. */
export const any = (...operands: Operands): Expression =>
  new Expression({ kind: "any", terms: termsOf(operands) });

/** The members in every operand. There must be at least one. */
export const all = (...operands: Operands): Expression =>
  new Expression({ kind: "all", terms: termsOf(operands) });

/** The members in `count` or more of the operands. */
export const atLeast = (count: number, ...operands: Operands): Expression =>
  new Expression({ kind: "atleast", count, terms: termsOf(operands) });

/** The members in just `count` of the operands. */
export const exactly = (count: number, ...operands: Operands): Expression =>
  new Expression({ kind: "exactly", count, terms: termsOf(operands) });

/** The positions of the ones in a bitmap string. */
export const bits = (key: string): Expression => new Expression({ kind: "bits", key });

/** The scores of a sorted set, to compare with a number or with those of another. */
export const score = (key: string): Score => new Score(key);

/** The same members, but the command fails unless every key in the operand exists. */
export const required = (operand: Operand): Expression =>
  new Expression({ kind: "required", terms: [termOf(operand)] });
