// Keeps adding visitors, through any failover, until someone sets the key "stop".
import assert from "node:assert/strict";
import Redis from "ioredis";

const ports = (process.env.VENN_SENTINEL_PORTS ?? "26379").split(",");
const redis = new Redis({
  name: "venn",
  sentinels: ports.map((port) => ({ host: "127.0.0.1", port: Number(port) })),
  maxRetriesPerRequest: null, // Hold commands until there is a primary again.
});
redis.on("error", (error) => process.stderr.write(`reconnecting: ${error.message}\n`));

let visitor = 0;
do {
  await redis.sadd("visitors:ioredis", ++visitor);
} while (!(await redis.exists("stop")));
assert.equal(await redis.sismember("visitors:ioredis", visitor), 1);

redis.disconnect();
