// Whom Ann and Bob both follow and I do not: one SQUERY, and no temporary keys.
import assert from "node:assert/strict";
import Redis from "ioredis";
import { all, Venn } from "venn-client";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));
const venn = new Venn(redis);
await redis.sadd("follows:ann", "cat", "dan", "eve");
await redis.sadd("follows:bob", "dan", "eve", "fay");
await redis.sadd("follows:me", "dan");

const users = await venn.members(all("follows:ann", "follows:bob").minus("follows:me"));
assert.deepEqual(users, ["eve"]);

await redis.quit();
