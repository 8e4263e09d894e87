// Two Socket.IO servers that reach each other's clients by sharded publish and subscribe.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createShardedAdapter } from "@socket.io/redis-adapter";
import { createClient } from "redis";
import { Server } from "socket.io";
import { io as connect } from "socket.io-client";

const open = () => createClient({ socket: { port: Number(process.env.VENN_PORT ?? 6379) } }).connect();

async function startServer() {
  const [publisher, subscriber] = await Promise.all([open(), open()]);
  const http = createServer().listen(0, "127.0.0.1");
  const io = new Server(http, { adapter: createShardedAdapter(publisher, subscriber) });
  await once(http, "listening");
  return { io, publisher, subscriber, url: `http://127.0.0.1:${http.address().port}` };
}

const [east, west] = await Promise.all([startServer(), startServer()]);
const guest = connect(west.url);
const [guestInWest] = await once(west.io, "connection");
guestInWest.join("lobby");
await Promise.all([east.subscriber.ping(), west.subscriber.ping()]); // They have now subscribed.

const news = new Promise((resolve) => guest.on("news", resolve));
east.io.to("lobby").emit("news", "hello");
assert.equal(await news, "hello");
const everyone = await east.io.fetchSockets();
assert.deepEqual(everyone.map((socket) => socket.id), [guestInWest.id]);

guest.close();
for (const { io, publisher, subscriber } of [east, west]) {
  await io.close();
  await Promise.all([publisher.close(), subscriber.close()]);
}
