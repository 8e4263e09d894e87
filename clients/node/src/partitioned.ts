// The layout of keys is shared with the Go module, and stated in docs/clients.md.
import { randomBytes, randomInt } from "node:crypto";
import { crc32 } from "node:zlib";

import type { Commands, Duration, Limit, PageOptions, Scored, Stats, TopOptions } from "./commands";
import { exists, onKey, type Connection } from "./connection";
import type { Operand } from "./expression";
import { compareMembers, compareRanked, compareScored, inOrderOfDraw, integerOf } from "./order";
import { Query } from "./query";
import { argumentOf, checkedName, checkIsList, numberOf, numberText } from "./request";
import type { Argument, Member } from "./request";

const MOST_PARTITIONS = 16384;

const sum = (numbers: number[]) => numbers.reduce((total, next) => total + next, 0);
const first = <T>(items: T[], limit?: number) => (limit ? items.slice(0, limit) : items);

function addStats(parts: Stats[]): Stats {
  const held = parts.filter((part) => part.count > 0);
  return {
    count: sum(held.map((part) => part.count)),
    sum: sum(held.map((part) => part.sum)),
    min: held.length > 0 ? Math.min(...held.map((part) => part.min!)) : null,
    max: held.length > 0 ? Math.max(...held.map((part) => part.max!)) : null,
  };
}

/** The partition of each pick of a draw without replacement. */
function pickPartitions(sizes: number[], count: number): number[] {
  const left = [...sizes];
  const picks: number[] = [];
  for (let total = sum(sizes); total > 0 && picks.length < count; --total) {
    let partition = 0;
    for (let lot = randomInt(total); lot >= left[partition]; ++partition) lot -= left[partition];
    --left[partition];
    picks.push(partition);
  }
  return picks;
}

/**
 * A family of sets that are spread over shards by member, all in the same way, so that they can be
 * combined. A call asks every partition, each at its own instant, and fails if one is missing.
 */
export class Partitioned {
  readonly #connection: Connection;
  readonly #all: number[];

  private constructor(
    connection: Connection,
    readonly family: string,
    readonly partitions: number,
  ) {
    if (!Number.isInteger(partitions) || partitions < 1 || partitions > MOST_PARTITIONS)
      throw new RangeError(`there must be from 1 to ${MOST_PARTITIONS} partitions`);
    if (/[{}]/.test(connection.prefix + family))
      throw new RangeError("braces in a family's name or in keyPrefix would defeat its hash tags");
    this.#connection = connection;
    this.#all = Array.from({ length: partitions }, (_, partition) => partition);
  }

  static async create(connection: Connection, family: string, partitions: number) {
    const created = new Partitioned(connection, family, partitions);
    const record = connection.scope.keyOf(`{${family}}:partitioning`);
    if (!(await connection.send(onKey("set", record, [`crc32/${partitions}`, "NX"], Boolean))))
      throw new Error(`the partitioned family ${JSON.stringify(family)} exists already`);
    // A query refuses a string among its keys, and removeEverywhere could empty a set.
    const mark = (at: number) => onKey("zadd", created.#marker(at), [at, "partition"], numberOf);
    await Promise.all(created.#all.map((at) => connection.send(mark(at))));
    return created;
  }

  static async open(connection: Connection, family: string) {
    const key = connection.scope.keyOf(`{${family}}:partitioning`);
    const record = await connection.send(onKey("get", key, [], (reply) => reply as string | null));
    if (record === null)
      throw new Error(`there is no partitioned family ${JSON.stringify(family)}`);
    const partitions = /^crc32\/(\d+)$/.exec(record)?.[1];
    if (!partitions) throw new Error(`unknown partitioning ${JSON.stringify(record)}`);
    return new Partitioned(connection, family, Number(partitions));
  }

  /** The key in which a set has this member, for any other command. */
  key(name: string, member: Member): string {
    return this.#name(this.#partitionOf(argumentOf(member)), name);
  }

  /** All the keys of a set. */
  keys(name: string): string[] {
    return this.#all.map((partition) => this.#name(partition, name));
  }

  /** Counts the members that are new. */
  add(name: string, members: Iterable<Member>): Promise<number> {
    return this.#write("sadd", name, members, (member) => [argumentOf(member)]);
  }

  /** Counts the members that it removed. */
  remove(name: string, members: Iterable<Member>): Promise<number> {
    return this.#write("srem", name, members, (member) => [argumentOf(member)]);
  }

  /** Sets scores in a sorted set, and counts the members that are new. */
  addScores(name: string, items: Iterable<{ member: Member; score: number }>): Promise<number> {
    return this.#write("zadd", name, items, (item) => [
      numberText(item.score),
      argumentOf(item.member),
    ]);
  }

  async count(of: Operand, options: Limit = {}): Promise<number> {
    const total = sum(await this.#ask(of, (venn) => venn.count(of, options)));
    return Math.min(total, options.limit || Infinity);
  }

  async members(of: Operand, options: Limit = {}): Promise<string[]> {
    return first((await this.#ask(of, (venn) => venn.members(of, options))).flat(), options.limit);
  }

  page(of: Operand, options: PageOptions<Member> = {}): Promise<string[]> {
    return this.#page(of, options, compareMembers, (venn, wider) => venn.page(of, wider));
  }

  pageByScore(of: Operand, by: string, options: PageOptions<Scored> = {}): Promise<Scored[]> {
    return this.#page(of, options, compareScored, (venn, wider) => venn.pageByScore(of, by, wider));
  }

  async top(of: Operand, by: readonly string[], options: TopOptions): Promise<Scored[]> {
    const parts = await this.#ask(of, (venn) => venn.top(of, by, options));
    return first(parts.flat().sort(compareRanked), options.limit);
  }

  async facets(of: Operand, by: readonly string[]): Promise<number[]> {
    const parts = await this.#ask(of, (venn) => venn.facets(of, by));
    return by.map((_, at) => sum(parts.map((part) => part[at])));
  }

  async stats(of: Operand, scores: string): Promise<Stats> {
    return addStats(await this.#ask(of, (venn) => venn.stats(of, scores)));
  }

  async statsBy(of: Operand, scores: string, by: readonly string[]): Promise<Stats[]> {
    const parts = await this.#ask(of, (venn) => venn.statsBy(of, scores, by));
    return by.map((_, at) => addStats(parts.map((part) => part[at])));
  }

  async draw(of: Operand, count: number, { seed }: { seed?: string } = {}): Promise<string[]> {
    if (seed !== undefined) {
      const parts = await this.#ask(of, (venn) => venn.draw(of, count, { seed }));
      return inOrderOfDraw(parts.flat(), seed).slice(0, count);
    }
    if (!Number.isInteger(count) || count < 0)
      throw new RangeError("the count must be an integer, and not negative");
    const picks = pickPartitions(await this.#ask(of, (venn) => venn.count(of)), count);
    const shares = this.#all.map(() => 0);
    for (const partition of picks) ++shares[partition];
    const parts = await Promise.all(
      shares.map(async (share, at) => (share > 0 ? this.#commands(at).draw(of, share) : [])),
    );
    if (parts.every((part, at) => part.length === shares[at]))
      return picks.map((partition) => parts[partition].pop()!);
    // A partition shrank after it was counted. A secret seed is slower, and needs no count.
    return this.draw(of, count, { seed: randomBytes(32).toString("hex") });
  }

  /** Stores the members as a set of this family, and counts them. */
  async store(name: string, of: Operand, ttl?: Duration): Promise<number> {
    return sum(await this.#ask(of, (venn) => venn.store(name, of, ttl)));
  }

  // Integers go in blocks of 65,536, so that dense ids stay dense, and small in memory.
  #partitionOf(member: Member): number {
    const integer = integerOf(String(member));
    const bytes = member instanceof Buffer ? member : String(member);
    return crc32(integer === undefined ? bytes : String(integer >> 16n)) % this.partitions;
  }

  #name(partition: number, name: string): string {
    return `{${this.family}:${partition}}:${checkedName(name)}`;
  }

  #marker(partition: number): string {
    return this.#connection.scope.keyOf(`{${this.family}:${partition}}/${this.partitions}`);
  }

  #scope(partition: number) {
    const keyOf = (name: string) => this.#connection.scope.keyOf(this.#name(partition, name));
    return { keyOf, marker: this.#marker(partition) };
  }

  #commands(partition: number): Commands<"direct"> {
    return this.#connection.commands(this.#scope(partition));
  }

  async #ask<T>(of: Operand, ask: (venn: Commands<"direct">) => Promise<T>): Promise<T[]> {
    await Promise.all(
      [...new Query(this.#scope(0), of).required].map((name) => this.#demand(name)),
    );
    return Promise.all(this.#all.map((partition) => ask(this.#commands(partition))));
  }

  // A set exists if any of its partitions does.
  async #demand(name: string): Promise<void> {
    const keys = this.keys(name).map((key) => this.#connection.scope.keyOf(key));
    const found = await Promise.all(keys.map((key) => this.#connection.send(exists(key))));
    if (!found.includes(true))
      throw new Error(`required set ${JSON.stringify(name)} does not exist`);
  }

  async #page<Cursor, T>(
    of: Operand,
    { offset = 0, limit, ...rest }: PageOptions<Cursor>,
    compare: (a: T, b: T) => number,
    ask: (venn: Commands<"direct">, options: PageOptions<Cursor>) => Promise<T[]>,
  ): Promise<T[]> {
    if (![offset, limit ?? 0].every((value) => Number.isInteger(value) && value >= 0))
      throw new RangeError("offset and limit must be integers, and not negative");
    const parts = await this.#ask(of, (venn) =>
      ask(venn, { ...rest, limit: limit && offset + limit }),
    );
    const merged = parts.flat().sort(rest.descending ? (a, b) => compare(b, a) : compare);
    return first(merged.slice(offset), limit);
  }

  /** An item's arguments end with its member. */
  async #write<Item>(
    command: string,
    name: string,
    items: Iterable<Item>,
    argumentsOf: (item: Item) => Argument[],
  ): Promise<number> {
    checkIsList(items);
    const groups = new Map<number, Argument[]>();
    for (const item of items) {
      const args = argumentsOf(item);
      const partition = this.#partitionOf(args[args.length - 1]);
      if (!groups.get(partition)?.push(...args)) groups.set(partition, args);
    }
    const write = async ([partition, args]: [number, Argument[]]) => {
      const { keyOf, marker } = this.#scope(partition);
      if (!(await this.#connection.send(exists(marker))))
        throw new Error(`required key ${JSON.stringify(marker)} does not exist`);
      return this.#connection.send(onKey(command, keyOf(name), args, numberOf));
    };
    return sum(await Promise.all([...groups].map(write)));
  }
}
