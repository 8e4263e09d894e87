import type { Operand } from "./expression";
import { Query, type Scope } from "./query";
import { argumentOf, checkIsList, numberOf, numberText } from "./request";
import type { Argument, Member, Request } from "./request";

/** As on the server, a limit of 0 is no limit. */
export interface Limit {
  limit?: number;
}

export interface PageOptions<Cursor> extends Limit {
  descending?: boolean;
  /** The last item of the page before. */
  after?: Cursor;
  offset?: number;
}

export interface TopOptions {
  limit: number;
  /** Ranks by Jaccard similarity. It names a sorted set that has each member's own size. */
  jaccard?: string;
}

export interface Scored {
  member: string;
  score: number;
}

export interface Stats {
  count: number;
  sum: number;
  /** Null if the count is 0, as is `max`. */
  min: number | null;
  max: number | null;
}

export type Duration = { seconds: number } | { milliseconds: number };
export type Expiry = Duration | { at: Date };
export type ExpiryOutcome = "absent" | "unchanged" | "set" | "removed";

declare const result: unique symbol;
/** Stands for the result of a command in a pipeline or a transaction. */
export interface Queued<T> {
  readonly [result]: T;
}

export type Reply<Mode, T> = Mode extends "queued" ? Queued<T> : Promise<T>;

const option = (name: string, value?: Argument) => (value === undefined ? [] : [name, value]);

const millisecondsOf = (duration: Duration) =>
  Math.ceil("seconds" in duration ? duration.seconds * 1000 : duration.milliseconds);

const paging = ({ descending, offset, limit }: PageOptions<unknown>) => [
  descending ? "DESC" : "ASC",
  ...option("OFFSET", offset),
  ...option("LIMIT", limit),
];

const texts = (reply: unknown) => reply as string[];
const numbers = (reply: unknown) => (reply as unknown[]).map(numberOf);
const times = (reply: unknown) =>
  numbers(reply).map((time) => (time === -2 ? null : time === -1 ? Infinity : time));
const OUTCOMES: Record<number, ExpiryOutcome> = {
  [-2]: "absent",
  0: "unchanged",
  1: "set",
  2: "removed",
};

function scored(reply: unknown): Scored[] {
  const flat = (reply as unknown[]).flat(); // RESP3 gives pairs, and RESP2 does not
  return Array.from({ length: flat.length / 2 }, (_, at) => ({
    member: flat[2 * at] as string,
    score: numberOf(flat[2 * at + 1]),
  }));
}

function stats(reply: unknown): Stats {
  const [count, sum, min, max] = numbers(reply);
  return { count, sum, min, max };
}

/** Venn's own commands. Each is one request, so each sees one instant. */
export class Commands<Mode extends "queued" | "direct"> {
  constructor(
    protected readonly scope: Scope,
    private readonly send: <T>(build: () => Request<T>) => Reply<Mode, T>,
  ) {}

  /** How many members there are. `SQUERYCARD`. */
  count(of: Operand, { limit }: Limit = {}): Reply<Mode, number> {
    return this.#ask("squerycard", of, () => option("LIMIT", limit), numberOf);
  }

  /** The members, in no order. `SQUERY`. */
  members(of: Operand, { limit }: Limit = {}): Reply<Mode, string[]> {
    return this.#ask("squery", of, () => option("LIMIT", limit), texts);
  }

  /** Members in order: integers by value, and then the others by bytes. */
  page(of: Operand, options: PageOptions<Member> = {}): Reply<Mode, string[]> {
    const { after } = options;
    const args = () => [
      ...(after === undefined ? [] : ["AFTER", argumentOf(after)]),
      ...paging(options),
    ];
    return this.#ask("squery", of, args, texts);
  }

  /** The members that the sorted set `by` has, in the order of their scores. */
  pageByScore(of: Operand, by: string, options: PageOptions<Scored> = {}): Reply<Mode, Scored[]> {
    const { after } = options;
    const args = (query: Query) => [
      ...["BY", query.range([by]), "WITHSCORES"],
      ...(after ? ["AFTER", numberText(after.score), argumentOf(after.member)] : []),
      ...paging(options),
    ];
    return this.#ask("squery", of, args, scored);
  }

  /** The members that are in the most of the sets `by`, scored by how many. `SQUERYTOP`. */
  top(of: Operand, by: readonly string[], { limit, jaccard }: TopOptions): Reply<Mode, Scored[]> {
    const args = (query: Query) => [
      ...["BY", query.range(by), "LIMIT", limit],
      ...(jaccard === undefined ? [] : ["JACCARD", query.range([jaccard])]),
    ];
    return this.#ask("squerytop", of, args, scored);
  }

  /** How many of the members each of the sets `by` holds. `SQUERYFACETS`. */
  facets(of: Operand, by: readonly string[]): Reply<Mode, number[]> {
    const decode = (reply: unknown) => numbers(reply).slice(0, by.length);
    return this.#ask("squeryfacets", of, (query) => ["BY", query.range(by)], decode);
  }

  /** Sums up the members' scores in the sorted set `scores`. `SQUERYSTATS`. */
  stats(of: Operand, scores: string): Reply<Mode, Stats> {
    return this.#ask("squerystats", of, (query) => ["OF", query.range([scores])], stats);
  }

  /** The same, for the members in each of the sets `by`. */
  statsBy(of: Operand, scores: string, by: readonly string[]): Reply<Mode, Stats[]> {
    const args = (query: Query) => ["OF", query.range([scores]), "BY", query.range(by)];
    const decode = (reply: unknown) => (reply as unknown[]).slice(0, by.length).map(stats);
    return this.#ask("squerystats", of, args, decode);
  }

  /** Distinct members, drawn uniformly. With a seed anyone can repeat the draw. `SQUERYDRAW`. */
  draw(of: Operand, count: number, { seed }: { seed?: string } = {}): Reply<Mode, string[]> {
    return this.#ask("squerydraw", of, () => ["COUNT", count, ...option("SEED", seed)], texts);
  }

  /** Replaces `key` with the members, and counts them. `SQUERYSTORE`. */
  store(key: string, of: Operand, ttl?: Duration): Reply<Mode, number> {
    return this.send(() => {
      const destination = this.scope.keyOf(key);
      const { keys, args } = new Query(this.scope, of).finish(destination);
      return {
        name: "squerystore",
        args: [destination, ...args, ...option("PX", ttl && millisecondsOf(ttl))],
        keys: [destination, ...keys],
        decode: numberOf,
      };
    });
  }

  /** The members, which must be integers, as a portable Roaring bitmap. `SQUERYEXPORT`. */
  exportRoaring(of: Operand, width: 32 | 64): Reply<Mode, Buffer> {
    const decode = (reply: unknown) => reply as Buffer;
    return this.#ask("squeryexport", of, () => [`ROARING${width}`], decode, true);
  }

  /** Replaces `key` with the integers of a portable Roaring bitmap, and counts them. `SIMPORT`. */
  importRoaring(key: string, width: 32 | 64, bitmap: Uint8Array): Reply<Mode, number> {
    const payload = Buffer.from(bitmap.buffer, bitmap.byteOffset, bitmap.byteLength);
    return this.#onKey("simport", key, () => [`ROARING${width}`, payload], numberOf);
  }

  /**
   * Adds members with a deadline, or renews them, and tells whether anything changed. `MNX` needs
   * none of them to exist, and `MXX` all. `SADDEX`.
   */
  addExpiring(
    key: string,
    members: readonly Member[],
    expiry: Expiry | "KEEPTTL",
    condition?: "MNX" | "MXX",
  ): Reply<Mode, boolean> {
    const args: Argument[] = condition ? [condition] : [];
    if (expiry === "KEEPTTL") args.push(expiry);
    else if ("at" in expiry) args.push("PXAT", expiry.at.getTime());
    else args.push("PX", millisecondsOf(expiry));
    return this.#onMembers("saddex", key, args, members, (reply) => numberOf(reply) === 1);
  }

  /** Sets the deadlines of those members that exist. `SPEXPIRE` or `SPEXPIREAT`. */
  expireMembers(
    key: string,
    members: readonly Member[],
    expiry: Expiry,
    condition?: "NX" | "XX" | "GT" | "LT",
  ): Reply<Mode, ExpiryOutcome[]> {
    const [name, time] =
      "at" in expiry ? ["spexpireat", expiry.at.getTime()] : ["spexpire", millisecondsOf(expiry)];
    const decode = (reply: unknown) => numbers(reply).map((code) => OUTCOMES[code]);
    return this.#onMembers(name, key, condition ? [time, condition] : [time], members, decode);
  }

  /** Milliseconds left: `Infinity` without a deadline, and null for an absent member. `SPTTL`. */
  memberTtls(key: string, members: readonly Member[]): Reply<Mode, (number | null)[]> {
    return this.#onMembers("spttl", key, [], members, times, true);
  }

  /** The same in Unix milliseconds. `SPEXPIRETIME`. */
  memberDeadlines(key: string, members: readonly Member[]): Reply<Mode, (number | null)[]> {
    return this.#onMembers("spexpiretime", key, [], members, times, true);
  }

  /** Clears deadlines, and tells which members had one. `SPERSIST`. */
  persistMembers(key: string, members: readonly Member[]): Reply<Mode, boolean[]> {
    const decode = (reply: unknown) => numbers(reply).map((code) => code === 1);
    return this.#onMembers("spersist", key, [], members, decode);
  }

  #ask<T>(
    name: string,
    of: Operand,
    optionsFor: (query: Query) => Argument[],
    decode: (reply: unknown) => T,
    binary = false,
  ): Reply<Mode, T> {
    return this.send(() => {
      const query = new Query(this.scope, of);
      const options = optionsFor(query);
      const { keys, args } = query.finish();
      return { name, args: args.concat(options), keys, decode, readOnly: true, binary };
    });
  }

  #onKey<T>(
    name: string,
    keyName: string,
    args: () => Argument[],
    decode: (reply: unknown) => T,
    readOnly = false,
  ): Reply<Mode, T> {
    return this.send(() => {
      const key = this.scope.keyOf(keyName);
      return { name, args: [key, ...args()], keys: [key], decode, readOnly };
    });
  }

  #onMembers<T>(
    name: string,
    key: string,
    options: Argument[],
    members: readonly Member[],
    decode: (reply: unknown) => T,
    readOnly = false,
  ): Reply<Mode, T> {
    const args = () => {
      checkIsList(members);
      return [...options, "MEMBERS", members.length, ...Array.from(members, argumentOf)];
    };
    return this.#onKey(name, key, args, decode, readOnly);
  }
}
