// A session store: a hash for each session, a set of them for each user, and sorted sets by time.
import assert from "node:assert/strict";

import library from "redis-sessions";

const RedisSessions = library.default ?? library;
const sessions = new RedisSessions({ host: "127.0.0.1", port: Number(process.env.VENN_PORT) });
const app = "shop";
const create = (id) => sessions.create({ app, id, ip: "127.0.0.1", ttl: 600, d: { items: 0 } });

const { token } = await create("ann");
await create("ann");
await create("bob");
await sessions.set({ app, token, d: { items: 2 } });
const session = await sessions.get({ app, token });
assert.deepEqual([session.id, session.d, session.w], ["ann", { items: 2 }, 2]);
assert.equal((await sessions.soid({ app, id: "ann" })).sessions.length, 2);
assert.deepEqual(await sessions.activity({ app, deltaTime: 60 }), { activity: 2 });

assert.deepEqual(await sessions.killsoid({ app, id: "ann" }), { kill: 2 });
assert.equal(await sessions.get({ app, token }), null);
await sessions.quit();
process.exit(0); // its timer for old sessions would keep the process alive
