// Whom the people that I follow follow, and I do not, ranked by how many of them do.
import assert from "node:assert/strict";
import Redis from "ioredis";
import { any, Venn } from "venn-client";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));
const venn = new Venn(redis);

async function suggest(me, count) {
  const friends = await redis.smembers(`follows:${me}`);
  const theirs = friends.map((user) => `follows:${user}`);
  // One more than is wanted, since I may be among them.
  const ranked = await venn.top(any(theirs).minus(`follows:${me}`), theirs, { limit: count + 1 });
  return ranked.filter(({ member }) => member !== me).slice(0, count);
}

await redis.sadd("follows:ann", "bob", "cat", "dan");
await redis.sadd("follows:bob", "ann", "cat", "eve", "fay");
await redis.sadd("follows:cat", "ann", "eve", "fay", "gus");
await redis.sadd("follows:dan", "fay");

assert.deepEqual(await suggest("ann", 2), [
  { member: "fay", score: 3 },
  { member: "eve", score: 2 },
]);
assert.deepEqual(await suggest("gus", 2), []);

await redis.quit();
