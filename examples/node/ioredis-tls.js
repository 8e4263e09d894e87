// Connects with TLS and a client certificate.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Redis from "ioredis";

const redis = new Redis({
  port: Number(process.env.VENN_PORT ?? 6379),
  tls: {
    ca: readFileSync(process.env.VENN_CA),
    cert: readFileSync(process.env.VENN_CERT),
    key: readFileSync(process.env.VENN_KEY),
  },
});

const pipeline = redis.pipeline();
for (let visitor = 0; visitor < 1000; visitor++) pipeline.sadd("visitors", visitor);
await pipeline.exec();
assert.equal((await redis.smembers("visitors")).length, 1000);

await redis.quit();
