import type { Cluster, Redis } from "ioredis";

import type { Connection } from "./connection";
import { argumentOf, type Member } from "./request";
import { isTemporary } from "./streams";

const KEYS_PER_SCAN = 1000;

async function primariesOf({ redis }: Connection): Promise<Redis[]> {
  if (!redis.isCluster) return [redis as Redis];
  // ioredis forgets a node that it cannot reach, and a scan without that one would seem whole.
  const slots = await redis.cluster("SLOTS");
  const nodes = (redis as Cluster).nodes("master");
  const ids = await Promise.all(nodes.map((node) => node.cluster("MYID")));
  const missing = slots.find(([, , [, , id]]) => !ids.includes(id));
  if (missing) throw new Error(`the client has no connection to the shard of slot ${missing[0]}`);
  return nodes;
}

/** Visits names, without the prefix, a page at a time. They are bytes, as a key may be. */
async function scan(
  connection: Connection,
  member: Member,
  match: string,
  visit: (names: Buffer[]) => unknown,
): Promise<void> {
  const pattern = connection.prefix.replace(/[\\*?[\]]/g, "\\$&") + match;
  const filters = ["MATCH", pattern, "MEMBER", argumentOf(member), "COUNT", KEYS_PER_SCAN];
  const scanNode = async (node: Redis) => {
    let cursor = "0";
    do {
      const [next, keys] = (await node.callBuffer("scan", cursor, ...filters)) as [
        Buffer,
        Buffer[],
      ];
      const lasting = keys.filter((key) => !isTemporary(String(key)));
      await visit(lasting.map((key) => key.subarray(Buffer.byteLength(connection.prefix))));
      cursor = String(next);
    } while (cursor !== "0");
  };
  await Promise.all((await primariesOf(connection)).map(scanNode));
}

export async function setsHolding(connection: Connection, member: Member, match: string) {
  const found = new Set<string>();
  await scan(connection, member, match, (names) => names.map((name) => found.add(String(name))));
  return [...found].sort();
}

export async function removeEverywhere(connection: Connection, member: Member, match: string) {
  const changed = new Set<string>();
  const remove = async (name: Buffer) => {
    if (Number(await connection.redis.srem(name, argumentOf(member)))) changed.add(String(name));
  };
  await scan(connection, member, match, (names) => Promise.all(names.map(remove)));
  return [...changed].sort();
}
