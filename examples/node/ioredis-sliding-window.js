// A limit on requests in any window of time: each one is a member that lasts for the window.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import Redis from "ioredis";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));

// A script sees one instant, so no member expires or arrives between the count and the addition.
redis.defineCommand("admit", {
  numberOfKeys: 1,
  lua: `if redis.call('SCARD', KEYS[1]) >= tonumber(ARGV[1]) then return 0 end
        return redis.call('SADDEX', KEYS[1], 'PX', ARGV[2], 'MEMBERS', 1, ARGV[3])`,
});
const LIMIT = 3;
const admit = (user, ms = 300_000) => redis.admit(`requests:${user}`, LIMIT, ms, randomUUID());

assert.equal(await admit("ann"), 1);
assert.equal(await admit("ann"), 1);

// The third has a short window, so that this program can watch it slide out.
assert.equal(await admit("ann", 20), 1);
await sleep(50);
assert.equal(await admit("ann"), 1);
assert.equal(await admit("ann"), 0);
assert.equal(await admit("bob"), 1);

await redis.quit();
