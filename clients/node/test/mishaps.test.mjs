import assert from "node:assert/strict";
import { once } from "node:events";
import { connect as dial, createServer } from "node:net";
import { performance } from "node:perf_hooks";
import { test } from "node:test";

import { Redis } from "ioredis";
import { any, set, Venn } from "venn-client";

import { collect, connect, connectToShards, range } from "./support.mjs";

/** A client whose connection drops once, when the server has run a transaction with `command`. */
async function losingReplyTo(t, server, command) {
  let drops = 0;
  const proxy = createServer((near) => {
    const far = dial(server.port, "127.0.0.1");
    let [sent, withheld] = ["", ""];
    near.on("data", (chunk) => ((sent += chunk), far.write(chunk)));
    far.on("data", (chunk) => {
      if (drops > 0 || !sent.includes(command)) return void near.write(chunk);
      if (!/QUEUED\r\n\*/.test((withheld += chunk))) return;
      ++drops;
      near.destroy();
    });
    near.on("close", () => far.destroy()).on("error", () => {});
    far.on("error", () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const redis = new Redis({ host: "127.0.0.1", port: proxy.address().port });
  t.after(() => (redis.disconnect(), proxy.close(), assert.equal(drops, 1)));
  return new Venn(redis);
}

test("a stream loses no member with a reply, even one that is not text", async (t) => {
  const { redis, server } = await connect(t);
  await redis.sadd("all", range(9), Buffer.from([0xff]));
  const venn = await losingReplyTo(t, server, "srem");
  const members = await collect(venn.stream("all", { batchSize: 2 }));
  assert.deepEqual(members.sort(), [...range(9, String), "\ufffd"]);
});

test("replace says so when it cannot know its outcome", async (t) => {
  const { redis, server } = await connect(t);
  const venn = await losingReplyTo(t, server, "rename");
  await assert.rejects(venn.replace("list", ["new"]), { name: "UnconfirmedError" });
  assert.deepEqual([await redis.smembers("list"), await redis.dbsize()], [["new"], 1]);
});

test("a batch that is sent twice does not hide that the draft had expired", async (t) => {
  const { redis, server } = await connect(t);
  const venn = await losingReplyTo(t, server, "second");
  async function* source() {
    yield "first";
    await server.advanceClock(700_000);
    yield "second";
  }
  await assert.rejects(venn.replace("list", source(), { batchSize: 1 }), /expired/);
  assert.equal(await redis.dbsize(), 0);
});

test("replace waits for its slot to move, but not for ever", async (t) => {
  const { venn, redis, shards } = await connectToShards(t);
  const [key, slot, from, to] = ["a", 15495, shards[0].redis, shards[1].redis];
  await redis.sadd(key, "old");
  await to.cluster("SETSLOT", slot, "IMPORTING", await from.cluster("MYID"));
  await from.cluster("SETSLOT", slot, "MIGRATING", await to.cluster("MYID"));

  let now = 0;
  const clock = t.mock.method(performance, "now", () => (now += 60_000));
  await assert.rejects(venn.replace(key, ["new"]), /ASK|TRYAGAIN/);
  clock.mock.restore();

  await from.config("RESETSTAT");
  const finishMove = async () => {
    while (!(await from.info("errorstats")).includes("TRYAGAIN"));
    await from.migrate("127.0.0.1", shards[1].port, key, 0, 60_000);
  };
  const [size] = await Promise.all([venn.replace(key, ["new"]), finishMove()]);
  assert.deepEqual([size, await redis.smembers(key)], [1, ["new"]]);
});

test("on a cluster, stray braces and empty operands keep to the slot", async (t) => {
  const { venn } = await connectToShards(t);
  for (const key of ["a}b", "a{b", "a{}b", "}é{", ""]) {
    assert.equal(await venn.replace(key, ["ann"]), 1);
    assert.deepEqual(await collect(venn.stream(key)), ["ann"]);
    assert.equal(await venn.count(set(key).minus(any())), 1);
    const batch = (venn) => [venn.count(any()), venn.count(key), venn.members(any())];
    assert.deepEqual(await venn.transaction(batch), [0, 1, []]);
  }
  const afterOthers = (venn, redis) => (redis.sadd("{a}1", "ann"), [venn.count(any())]);
  assert.deepEqual(await venn.transaction(afterOthers), [0]);
  const spanning = (venn) => [venn.count("a"), venn.count("b")];
  await assert.rejects(venn.pipeline(spanning), /same slots allocation group/);
});
