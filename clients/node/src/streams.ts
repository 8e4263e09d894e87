// Both jobs work on a temporary key, whose time to live removes it even if this process dies.
import { randomUUID } from "node:crypto";

import { exists, onKey, type Connection } from "./connection";
import type { Operand } from "./expression";
import { Query } from "./query";
import { argumentOf, besideKey, numberOf, type Argument, type Member } from "./request";

export interface JobOptions {
  /** Members in each request: 1,000 by default. */
  batchSize?: number;
  /** The longest pause between two requests, after which the job fails: ten minutes by default. */
  idleMilliseconds?: number;
}

const temporaryBeside = (key: string) => besideKey(key, `venn-temporary:${randomUUID()}`);

export const isTemporary = (key: string) => key.includes(":venn-temporary:");

function settingsOf({ batchSize = 1000, idleMilliseconds = 600_000 }: JobOptions = {}) {
  if (![batchSize, idleMilliseconds].every((value) => Number.isInteger(value) && value > 0))
    throw new RangeError("batchSize and idleMilliseconds must be positive integers");
  return { batchSize, idle: idleMilliseconds };
}

async function discard(connection: Connection, key: string): Promise<void> {
  // Its error would hide the job's own, and the key expires anyway.
  await connection.send(onKey("unlink", key, [], numberOf)).catch(() => undefined);
}

export async function* stream(connection: Connection, of: Operand, options?: JobOptions) {
  const { batchSize, idle } = settingsOf(options);
  const { keys, args } = new Query(connection.scope, of).finish();
  const key = temporaryBeside(keys[0]);
  try {
    let left = await connection.send(onKey("squerystore", key, [...args, "PX", idle], numberOf));
    while (left > 0) {
      // Unlike a cursor of SSCAN, popping survives the key's move to another shard.
      const [members] = await connection.transaction(
        onKey("spop", key, [batchSize], (reply) => reply as string[]),
        onKey("pexpire", key, [idle], numberOf),
      );
      if (members.length === 0)
        throw new Error(`the stream lost its last ${left} members: they expired or were evicted`);
      left -= members.length;
      yield* members;
    }
  } finally {
    await discard(connection, key);
  }
}

async function* batchesOf(members: Iterable<Member> | AsyncIterable<Member>, size: number) {
  if (typeof members === "string") throw new TypeError("members must not be one string");
  let batch: Argument[] = [];
  for await (const member of members) {
    if (batch.push(argumentOf(member)) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

export async function replace(
  connection: Connection,
  name: string,
  members: Iterable<Member> | AsyncIterable<Member>,
  options?: JobOptions,
): Promise<number> {
  const { batchSize, idle } = settingsOf(options);
  const key = connection.scope.keyOf(name);
  const draft = temporaryBeside(key);
  let size = 0;
  try {
    for await (const batch of batchesOf(members, batchSize)) {
      const [existed, , , newSize] = await connection.transaction(
        exists(draft),
        onKey("sadd", draft, batch, numberOf),
        onKey("pexpire", draft, [idle], numberOf),
        onKey("scard", draft, [], numberOf),
      );
      if (size > 0 && !existed)
        throw new Error(`the new members of ${JSON.stringify(name)} expired or were evicted`);
      size = newSize;
    }
    if (size === 0) await connection.send(onKey("unlink", key, [], numberOf));
    else
      await connection.transaction(
        onKey("persist", draft, [], numberOf),
        onKey("rename", draft, [key], String),
      );
    return size;
  } catch (error) {
    await discard(connection, draft);
    throw error;
  }
}
