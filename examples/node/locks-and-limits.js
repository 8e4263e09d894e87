// Locks, rate limits and a script of your own, from libraries that are built on Lua.
import assert from "node:assert/strict";
import Redis from "ioredis";
import { RateLimiterRedis } from "rate-limiter-flexible";
import { MultiSemaphore, Mutex, Semaphore } from "redis-semaphore";
import Redlock from "redlock";

const port = Number(process.env.VENN_PORT ?? 6379);
const redis = new Redis(port);

// ioredis's defineCommand: seat a guest unless the room is full.
redis.defineCommand("seat", {
  numberOfKeys: 1,
  lua: `if redis.call("SCARD", KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
        return redis.call("SADD", KEYS[1], ARGV[1])`,
});
const seated = await Promise.all(["ann", "bob", "cat"].map((guest) => redis.seat("room", guest, 2)));
assert.deepEqual(seated, [1, 1, 0]);
await redis.script("FLUSH");
assert.equal(await redis.seat("room", "cat", 3), 1);

// redlock
const redlock = new Redlock([redis], { retryCount: 0 });
const lock = await redlock.lock("locks:report", 10_000);
await assert.rejects(redlock.lock("locks:report", 10_000), { name: "LockError" });
await lock.extend(60_000);
assert.ok((await redis.pttl("locks:report")) > 10_000);
await lock.unlock();
assert.equal(await redis.exists("locks:report"), 0);

// redis-semaphore's Mutex
const [first, second] = [1, 2].map(() => new Mutex(redis, "invoice", { acquireAttemptsLimit: 1 }));
await first.acquire();
assert.equal(await second.tryAcquire(), false);
await first.release();
assert.equal(await second.tryAcquire(), true);
await second.release();

// Its semaphores, which are sorted sets
const once = { acquireAttemptsLimit: 1 };
const worker = new Semaphore(redis, "printers", 3, once);
const batch = new MultiSemaphore(redis, "printers", 3, 3, once);
await worker.acquire();
assert.equal(await batch.tryAcquire(), false);
await worker.release();
assert.equal(await batch.tryAcquire(), true);
await batch.release();

// rate-limiter-flexible
const limiter = new RateLimiterRedis({ storeClient: redis, points: 2, duration: 60 });
assert.equal((await limiter.consume("ann")).remainingPoints, 1);
assert.equal((await limiter.consume("ann")).remainingPoints, 0);
await assert.rejects(limiter.consume("ann"), (refusal) => refusal.msBeforeNext > 0);
assert.equal((await limiter.consume("bob")).remainingPoints, 1);

await redis.quit();
