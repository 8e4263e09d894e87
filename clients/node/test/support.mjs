import { createServer } from "node:net";
import { once } from "node:events";

import { Cluster, Redis } from "ioredis";
import { Venn } from "venn-client";
import { startServer } from "venn-client/testing";

export const range = (count, make = (at) => at) =>
  Array.from({ length: count }, (_, at) => make(at));

/** A fresh server, and a client of it with these options. Both end with the test. */
export async function connect(t, options = {}) {
  const server = await startServer();
  const redis = new Redis({ host: "127.0.0.1", port: server.port, ...options });
  t.after(() => (redis.disconnect(), server.stop()));
  return { server, redis, venn: new Venn(redis) };
}

async function freePorts(count) {
  const listeners = range(count, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), "close")));
  return ports;
}

// The first shard has four slots over its share, those of partitions of the family "users". A
// rebalance moves just them.
const SLOTS = [
  "2580 3610 6709 7739 10922-16383",
  "0-2579 2581-3609 3611-5460",
  "5461-6708 6710-7738 7740-10921",
];

/** The same with three shards. */
export async function connectToShards(t, options = {}) {
  const ports = await freePorts(3);
  const lines = SLOTS.flatMap((slots, at) =>
    `--cluster-shard shard${at} 127.0.0.1 ${ports[at]} ${slots}`.split(" "),
  );
  const start = (port) =>
    startServer({ args: ["--port", String(port), "--cluster-enabled", "yes", ...lines] });
  const shards = await Promise.all(ports.map(start));
  const redis = new Cluster([{ host: "127.0.0.1", port: ports[0] }], options);
  t.after(() => (redis.disconnect(), Promise.all(shards.map((shard) => shard.stop()))));
  await once(redis, "ready");
  return { shards, redis, venn: new Venn(redis) };
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}
