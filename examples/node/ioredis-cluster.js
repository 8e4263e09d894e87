// Keeps adding visitors to 200 pages, through any reshard or failover, until someone sets the key
// "stop". It prints how many have been acknowledged.
import { setTimeout as sleep } from "node:timers/promises";
import Redis from "ioredis";

const ports = (process.env.VENN_PORTS ?? "6379").split(",");
const redis = new Redis.Cluster(ports.map((port) => ({ host: "127.0.0.1", port: Number(port) })));
redis.on("error", (error) => process.stderr.write(`reconnecting: ${error.message}\n`));

// Adding a member twice does no harm, so a write in doubt is simply sent again.
async function persist(attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      process.stderr.write(`retrying: ${error.message}\n`);
      await sleep(100);
    }
  }
}

let visitor = 0;
do {
  const page = `ioredis:{${++visitor % 200}}`;
  await persist(() => redis.sadd(page, visitor));
  process.stdout.write(`${visitor}\n`);
  await sleep(5);
} while (!(await persist(() => redis.exists("stop"))));

redis.disconnect();
