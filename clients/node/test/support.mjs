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

/** The same with three shards, of which the first has 1,000 slots more than its share. */
export async function connectToShards(t, options = {}) {
  const ports = await freePorts(3);
  const lines = ["0-6460", "6461-11422", "11423-16383"].flatMap((slots, at) => [
    ...["--cluster-shard", `shard${at}`, "127.0.0.1", String(ports[at]), slots],
  ]);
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
