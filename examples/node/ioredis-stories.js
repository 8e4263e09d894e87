// Five everyday uses of sets, with ioredis. Run it against an empty server.
import assert from "node:assert/strict";
import Redis from "ioredis";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));

// Daily unique visitors, forgotten after a week.
const today = "visitors:2030-01-31";
await redis.pipeline().sadd(today, "ann", "bob").sadd(today, "ann").expire(today, 604800).exec();
assert.equal(await redis.scard(today), 2);
assert.ok((await redis.ttl(today)) > 0);

// Common follows, cached for ten minutes.
await redis.sadd("follows:ann", "cat", "dan", "eve");
await redis.sadd("follows:bob", "dan", "eve", "fay");
await redis.multi().sinterstore("common", "follows:ann", "follows:bob").expire("common", 600).exec();
assert.deepEqual((await redis.smembers("common")).sort(), ["dan", "eve"]);

// A lottery: no ticket wins twice, and a scan visits all the others.
await redis.sadd("tickets", Array.from({ length: 1000 }, (_, n) => `ticket:${n}`));
const winners = await redis.spop("tickets", 3);
const losers = new Set((await redis.sscanStream("tickets", { count: 100 }).toArray()).flat());
assert.equal(losers.size, 997);
assert.ok(winners.every((ticket) => !losers.has(ticket)));

// An allow-list with two seats. WATCH keeps racing clients from both taking the last one.
async function allow(user) {
  for (;;) {
    await redis.watch("allowed");
    if ((await redis.scard("allowed")) >= 2) return redis.unwatch();
    if (await redis.multi().sadd("allowed", user).exec()) return;
  }
}
for (const user of ["ann", "bob", "cat"]) await allow(user);
assert.deepEqual(await redis.smismember("allowed", "ann", "bob", "cat"), [1, 1, 0]);

// A month of visitors in HyperLogLog counters: 200 a day, half of them back from the day before.
const days = Array.from({ length: 30 }, (_, day) => `uniques:${day}`);
const pipeline = redis.pipeline();
days.forEach((key, day) => pipeline.pfadd(key, Array.from({ length: 200 }, (_, n) => day * 100 + n)));
await pipeline.pfmerge("uniques:month", days).exec();
assert.ok(Math.abs((await redis.pfcount("uniques:month")) - 3100) < 100);

await redis.quit();
