// Whom the people that I follow follow, and I do not, ranked by how many of them do.
import assert from "node:assert/strict";
import Redis from "ioredis";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));

async function suggest(me, count) {
  const friends = await redis.smembers(`follows:${me}`);
  if (friends.length === 0) return [];
  const keys = [me, ...friends].map((user) => `follows:${user}`);
  const theirs = `k2..k${keys.length}`;
  const query = [`any(${theirs}) - k1`, keys.length, ...keys];
  // One more than is wanted, since I may be among them.
  const reply = await redis.call("SQUERYTOP", ...query, "BY", theirs, "LIMIT", count + 1);
  const flat = reply.flat(); // RESP3 gives pairs, and RESP2 does not
  const pairs = flat.flatMap((user, at) => (at % 2 === 0 ? [[user, flat[at + 1]]] : []));
  return pairs.filter(([user]) => user !== me).slice(0, count);
}

await redis.sadd("follows:ann", "bob", "cat", "dan");
await redis.sadd("follows:bob", "ann", "cat", "eve", "fay");
await redis.sadd("follows:cat", "ann", "eve", "fay", "gus");
await redis.sadd("follows:dan", "fay");

assert.deepEqual(await suggest("ann", 2), [
  ["fay", 3],
  ["eve", 2],
]);
assert.deepEqual(await suggest("gus", 2), []);

await redis.quit();
