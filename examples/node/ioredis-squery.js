// Whom Ann and Bob both follow and I do not: one SQUERY, and no temporary keys.
import assert from "node:assert/strict";
import Redis from "ioredis";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));
await redis.sadd("follows:ann", "cat", "dan", "eve");
await redis.sadd("follows:bob", "dan", "eve", "fay");
await redis.sadd("follows:me", "dan");

const keys = ["follows:ann", "follows:bob", "follows:me"];
assert.deepEqual(await redis.call("SQUERY", "(k1 & k2) - k3", keys.length, ...keys), ["eve"]);

await redis.quit();
