// Both jobs work on a temporary key, whose time to live removes it even if this process dies.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { onKey, type Connection } from "./connection";
import type { Operand } from "./expression";
import { Query } from "./query";
import { argumentOf, checkIsList, numberOf } from "./request";
import type { Argument, Member, Request } from "./request";
import { besideKey } from "./slots";

export interface JobOptions {
  /** Members in each request: 1,000 by default. */
  batchSize?: number;
  /** The longest pause between two requests, after which the job fails: ten minutes by default. */
  idleMilliseconds?: number;
}

const SLOT_MOVE_PATIENCE_MILLISECONDS = 30_000;
const RETRY_MILLISECONDS = 50;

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

/** ioredis gives up on a transaction at once if a moving slot has parted its keys. */
async function transact<T extends unknown[]>(
  connection: Connection,
  ...requests: { [At in keyof T]: Request<T[At]> }
): Promise<T> {
  const deadline = performance.now() + SLOT_MOVE_PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return await connection.transaction<T>(...requests);
    } catch (error) {
      const isMoving = /^(ASK|MOVED|TRYAGAIN) /.test((error as Error).message);
      if (!isMoving || !connection.redis.isCluster || performance.now() > deadline) throw error;
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

export async function* stream(connection: Connection, of: Operand, options?: JobOptions) {
  const { batchSize, idle } = settingsOf(options);
  const { keys, args } = new Query(connection.scope, of).finish();
  const key = temporaryBeside(keys[0]);
  try {
    let left = await connection.send(onKey("squerystore", key, [...args, "PX", idle], numberOf));
    let members: Buffer[] = [];
    while (left > 0) {
      // Unlike a cursor of SSCAN, this survives the key's move to another shard. Unlike SPOP, it
      // removes only what has arrived, so it can be sent again when a reply is lost.
      const replies = await transact<unknown[]>(
        connection,
        ...(members.length > 0 ? [onKey("srem", key, members, numberOf)] : []),
        onKey("pexpire", key, [idle], numberOf),
        { ...onKey("srandmember", key, [batchSize], (reply) => reply), binary: true },
      );
      members = replies.at(-1) as Buffer[];
      if (members.length === 0)
        throw new Error(`the stream lost its last ${left} members: they expired or were evicted`);
      left -= members.length;
      yield* members.map(String);
    }
  } finally {
    await discard(connection, key);
  }
}

async function* batchesOf(members: Iterable<Member> | AsyncIterable<Member>, size: number) {
  checkIsList(members);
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
  const renew = onKey("pexpire", draft, [idle], numberOf);
  const lost = () =>
    new Error(`the new members of ${JSON.stringify(name)} expired or were evicted`);
  let size = 0;
  let first: Argument | undefined;
  try {
    for await (const batch of batchesOf(members, batchSize)) {
      // EXISTS would be fooled by a batch that is sent twice, the first time to a lost draft.
      const [isIntact, , , newSize] = await transact(
        connection,
        onKey("sismember", draft, [(first ??= batch[0])], numberOf),
        onKey("sadd", draft, batch, numberOf),
        renew,
        onKey("scard", draft, [], numberOf),
      );
      if (size > 0 && !isIntact) throw lost();
      size = newSize;
    }
    // After the last step, a draft that is gone may be one that was renamed.
    if (size > 0 && !(await connection.send(renew))) throw lost();
    const lastStep =
      size === 0
        ? [onKey("unlink", key, [], String)]
        : [onKey("persist", draft, [], String), onKey("rename", draft, [key], String)];
    await transact(connection, ...lastStep).catch((cause: Error) => {
      const message = `${JSON.stringify(name)} may or may not have been replaced: ${cause.message}`;
      throw Object.assign(new Error(message, { cause }), { name: "UnconfirmedError" });
    });
    return size;
  } catch (error) {
    await discard(connection, draft);
    throw error;
  }
}
