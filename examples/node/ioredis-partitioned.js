// Spreads two sets over the shards of a cluster by member. examples/go/partitioned then reads them.
import assert from "node:assert/strict";
import Redis from "ioredis";
import { all, Venn } from "venn-client";

const ports = (process.env.VENN_PORTS ?? "6379").split(",");
const redis = new Redis.Cluster(ports.map((port) => ({ host: "127.0.0.1", port: Number(port) })));

const users = await new Venn(redis).createPartitioned("users", 32);
const ids = Array.from({ length: 1000 }, (_, n) => [n * 10_000, `user:${n}`]).flat();
await users.add("active", ids);
await users.add("paying", ids.slice(0, 500));
assert.equal(await users.count(all("active", "paying")), 500);

await redis.quit();
