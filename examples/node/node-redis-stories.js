// Five everyday uses of sets, with node-redis. Run it against an empty server.
import assert from "node:assert/strict";
import { createClient, WatchError } from "redis";

const port = Number(process.env.VENN_PORT ?? 6379);
const redis = await createClient({ socket: { port } }).connect();

// Daily unique visitors, forgotten after a week. Commands of one tick share a pipeline.
const today = "visitors:2030-01-31";
await Promise.all([
  redis.sAdd(today, ["ann", "bob"]),
  redis.sAdd(today, "ann"),
  redis.expire(today, 604800),
]);
assert.equal(await redis.sCard(today), 2);
assert.ok((await redis.ttl(today)) > 0);

// Common follows, cached for ten minutes.
await redis.sAdd("follows:ann", ["cat", "dan", "eve"]);
await redis.sAdd("follows:bob", ["dan", "eve", "fay"]);
await redis.multi().sInterStore("common", ["follows:ann", "follows:bob"]).expire("common", 600).exec();
assert.deepEqual((await redis.sMembers("common")).sort(), ["dan", "eve"]);

// A lottery: no ticket wins twice, and a scan visits all the others.
await redis.sAdd("tickets", Array.from({ length: 1000 }, (_, n) => `ticket:${n}`));
const winners = await redis.sPopCount("tickets", 3);
const losers = new Set();
for await (const page of redis.sScanIterator("tickets", { COUNT: 100 })) {
  page.forEach((ticket) => losers.add(ticket));
}
assert.equal(losers.size, 997);
assert.ok(winners.every((ticket) => !losers.has(ticket)));

// An allow-list with two seats. WATCH keeps racing clients from both taking the last one.
async function allow(user) {
  for (;;) {
    await redis.watch("allowed");
    if ((await redis.sCard("allowed")) >= 2) return redis.unwatch();
    try {
      return await redis.multi().sAdd("allowed", user).exec();
    } catch (error) {
      if (!(error instanceof WatchError)) throw error;
    }
  }
}
for (const user of ["ann", "bob", "cat"]) await allow(user);
assert.deepEqual(await redis.smIsMember("allowed", ["ann", "bob", "cat"]), [1, 1, 0]);

// A month of visitors in HyperLogLog counters: 200 a day, half of them back from the day before.
const days = Array.from({ length: 30 }, (_, day) => `uniques:${day}`);
const visitors = (day) => Array.from({ length: 200 }, (_, n) => `${day * 100 + n}`);
await Promise.all(days.map((key, day) => redis.pfAdd(key, visitors(day))));
await redis.pfMerge("uniques:month", days);
assert.ok(Math.abs((await redis.pfCount("uniques:month")) - 3100) < 100);

await redis.close();
