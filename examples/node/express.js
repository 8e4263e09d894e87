// An Express site that keeps its sessions (connect-redis) and rate limits (rate-limit-redis) here.
import assert from "node:assert/strict";
import { once } from "node:events";
import { RedisStore as SessionStore } from "connect-redis";
import express from "express";
import { rateLimit } from "express-rate-limit";
import session from "express-session";
import { RedisStore as LimitStore } from "rate-limit-redis";
import { createClient } from "redis";

const client = await createClient({ socket: { port: Number(process.env.VENN_PORT ?? 6379) } }).connect();
const sessions = new SessionStore({ client });
const limits = new LimitStore({ sendCommand: (...words) => client.sendCommand(words) });

const site = express()
  .use(rateLimit({ windowMs: 60_000, limit: 3, store: limits }))
  .use(session({ store: sessions, secret: "example", resave: false, saveUninitialized: false }))
  .get("/", (request, response) => {
    request.session.visits = (request.session.visits ?? 0) + 1;
    response.json(request.session.visits);
  })
  .listen(0, "127.0.0.1");
await once(site, "listening");

const visit = (headers) => fetch(`http://127.0.0.1:${site.address().port}/`, { headers });
const arrival = await visit();
const cookie = arrival.headers.get("set-cookie").split(";")[0];
assert.equal(await arrival.json(), 1);
assert.equal(await (await visit({ cookie })).json(), 2);
assert.equal(await sessions.length(), 1);
await sessions.clear();
assert.equal(await (await visit({ cookie })).json(), 1);
assert.equal((await visit({ cookie })).status, 429);

site.close();
await client.close();
