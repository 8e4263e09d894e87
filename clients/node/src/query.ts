import { Score, termOf, type Operand, type Term } from "./expression";
import { NOTHING, numberText, type Argument } from "./request";
import { besideKey } from "./slots";

/** Where the keys of a command are. */
export interface Scope {
  /** The key that the server has for a name. */
  keyOf(name: string): string;
  /** In a partition, the key that must exist in place of the required ones. */
  marker?: string;
}

// Up to so many operands a difference is a chain, which is quicker. Past that a range is shorter.
const LONGEST_CHAIN = 8;

// The server plans one intersection as a whole, and joins the two ends of a range of scores.
const intersected = (term: Term): readonly Term[] =>
  term.kind === "all" && term.terms.length > 0 ? term.terms.flatMap(intersected) : [term];

/** Writes an expression in the server's syntax, which names keys by their position. */
export class Query {
  /** The names that the expression requires. */
  readonly required = new Set<string>();
  readonly #scope: Scope;
  readonly #keys: string[] = [];
  readonly #positions = new Map<string, number>();
  readonly #requirements = new Set<string>();
  readonly #text: string;
  #nothingAt?: number;

  constructor(scope: Scope, operand: Operand) {
    this.#scope = scope;
    if (scope.marker) this.#requirements.add(`k${this.#keys.push(scope.marker)}`);
    this.#text = this.#write(termOf(operand), false);
  }

  /** Gives `kA` or `kA..kB` for these names. */
  range(names: readonly string[], isRequired = false): string {
    if (names.length === 0) return this.#nothing();
    const keys = names.map((name) => this.#scope.keyOf(name));
    let first = this.#positions.get(keys[0]) ?? this.#keys.length;
    if (keys.some((key, at) => this.#keys[first + at] !== key)) {
      first = this.#keys.length;
      for (const key of keys) this.#positions.set(key, this.#keys.push(key) - 1);
    }
    const range = keys.length === 1 ? `k${first + 1}` : `k${first + 1}..k${first + keys.length}`;
    if (isRequired) {
      for (const name of names) this.required.add(name);
      if (!this.#scope.marker) this.#requirements.add(range);
    }
    return range;
  }

  /** The keys, and the arguments from the expression to the last REQUIRE. */
  finish(destination?: string): { keys: string[]; args: Argument[] } {
    const keys = this.#keys;
    if (this.#nothingAt !== undefined) {
      const neighbour = destination ?? keys[this.#nothingAt === 0 ? 1 : 0];
      keys[this.#nothingAt] = besideKey(neighbour ?? this.#scope.keyOf("venn"), NOTHING);
    }
    const requirements = [...this.#requirements].flatMap((range) => ["REQUIRE", range]);
    return { keys, args: [this.#text, keys.length, ...keys, ...requirements] };
  }

  // The syntax has no empty set, so a key that does not exist stands for it. `finish` names it.
  #nothing(): string {
    this.#nothingAt ??= this.#keys.length++;
    return `k${this.#nothingAt + 1}`;
  }

  #write(term: Term, isRequired: boolean): string {
    const key = (name: string) => this.range([name], isRequired);
    const write = (inner: Term) => this.#write(inner, isRequired);
    const list = (terms: readonly Term[]) => this.#list(terms, isRequired);
    switch (term.kind) {
      case "key":
        return key(term.key);
      case "bits":
        if (this.#scope.marker) throw new TypeError("a bitmap cannot be partitioned by member");
        return `bits(${key(term.key)})`;
      case "comparison": {
        const left = `${key(term.key)}${term.comparator}`;
        if (!(term.to instanceof Score)) return left + numberText(term.to);
        const offset = term.to.offset === 0 ? "" : `+${numberText(term.to.offset)}`;
        return left + key(term.to.key) + offset;
      }
      case "required":
        return this.#write(term.terms[0], true);
      case "any":
        return `any(${list(term.terms)})`;
      case "all":
        if (term.terms.length === 0) throw new RangeError("all() needs at least one operand");
        return `all(${list(intersected(term))})`;
      case "atleast":
      case "exactly":
        return `${term.kind}(${term.count},${list(term.terms)})`;
      case "minus":
        if (term.terms.length <= LONGEST_CHAIN) return `(${term.terms.map(write).join("-")})`;
        return `(${write(term.terms[0])}-any(${list(term.terms.slice(1))}))`;
      case "xor":
        return `(${term.terms.map(write).join("^")})`;
    }
  }

  // A run of keys becomes a range, so the text stays short however many they are.
  #list(terms: readonly Term[], isRequired: boolean): string {
    const parts: (Term | string[])[] = [];
    for (const term of terms) {
      const last = parts.at(-1);
      if (term.kind !== "key") parts.push(term);
      else if (Array.isArray(last)) last.push(term.key);
      else parts.push([term.key]);
    }
    const write = (part: Term | string[]) =>
      Array.isArray(part) ? this.range(part, isRequired) : this.#write(part, isRequired);
    return parts.map(write).join(",") || this.#nothing();
  }
}
