// Who is online: each heartbeat renews one member's deadline, and nothing has to sweep.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import Redis from "ioredis";
import { Venn } from "venn-client";

const redis = new Redis(Number(process.env.VENN_PORT ?? 6379));
const venn = new Venn(redis);

const heartbeat = (user, milliseconds = 300_000) =>
  venn.addExpiring("online", [user], { milliseconds });
const friendsOnline = (user) => redis.sinter(`friends:${user}`, "online");

await redis.sadd("friends:ann", "bob", "cat", "dan");
await Promise.all(["bob", "cat", "eve"].map((user) => heartbeat(user)));
assert.deepEqual((await friendsOnline("ann")).sort(), ["bob", "cat"]);

// Cat's last heartbeat is a short one, so that this program need not wait five minutes.
await heartbeat("cat", 20);
await sleep(50);
assert.deepEqual(await friendsOnline("ann"), ["bob"]);
assert.equal(await redis.scard("online"), 2);

await redis.quit();
