// node-redis answers repeated reads from its own cache, until the server says that a key changed.
import assert from "node:assert/strict";
import { BasicClientSideCache, createClient } from "redis";

const socket = { port: Number(process.env.VENN_PORT ?? 6379) };
const cache = new BasicClientSideCache();
const reader = await createClient({ socket, RESP: 3, clientSideCache: cache }).connect();
const writer = await createClient({ socket }).connect();

await writer.sAdd("admins", "ann");
assert.equal(await reader.sIsMember("admins", "bob"), 0);
assert.equal(await reader.sIsMember("admins", "bob"), 0);
assert.equal(cache.stats().hitCount, 1);

await writer.sAdd("admins", "bob");
await reader.ping(); // The invalidation arrives before this reply.
assert.equal(await reader.sIsMember("admins", "bob"), 1);
assert.equal(cache.stats().hitCount, 1);

await Promise.all([reader.close(), writer.close()]);
