import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { any, required, set } from "venn-client";

import { collect, connect, connectToShards, range } from "./support.mjs";

const calls = async (redis, name) =>
  Number(new RegExp(`cmdstat_${name}:calls=(\\d+)`).exec(await redis.info("commandstats"))?.[1]);

describe("stream", () => {
  test("computes once, ignores later writes, and leaves nothing", async (t) => {
    const { venn, redis } = await connect(t, { keyPrefix: "app:" });
    await redis.sadd("all", range(2500));
    await redis.sadd("out", 0);
    const seen = [];
    for await (const member of venn.stream(set("all").minus("out")))
      if (seen.push(Number(member)) === 1) await redis.del("all");
    assert.deepEqual(
      seen.sort((a, b) => a - b),
      range(2500).slice(1),
    );
    assert.deepEqual(
      [await calls(redis, "squerystore"), await calls(redis, "srandmember")],
      [1, 3],
    );
    assert.deepEqual(await redis.keys("*"), ["app:out"]);
    assert.deepEqual(await collect(venn.stream(any())), []);
    await assert.rejects(collect(venn.stream(required("all"))), /does not exist/);
  });

  test("cleans up when it is left early, and fails when it has been idle too long", async (t) => {
    const { venn, redis, server } = await connect(t);
    await redis.sadd("all", range(5));
    const [left, slow] = range(2, () => venn.stream("all", { batchSize: 1 }));
    await left.next();
    await left.return();
    assert.equal(await redis.dbsize(), 1);
    for (const pause of [400_000, 400_000, 700_000]) {
      await slow.next();
      await server.advanceClock(pause);
    }
    await assert.rejects(slow.next(), /lost its last 2 members/);
  });
});

describe("replace", () => {
  test("shows the old set until the new one is whole", async (t) => {
    const { venn, redis } = await connect(t, { keyPrefix: "app:" });
    await redis.sadd("list", "old");
    async function* source() {
      yield* [1, 2, 2, "ann", 5n];
      assert.deepEqual(await redis.smembers("list"), ["old"]);
      assert.deepEqual(await venn.setsHolding(1), []);
    }
    assert.equal(await venn.replace("list", source(), { batchSize: 2 }), 4);
    assert.deepEqual(await venn.page("list"), ["1", "2", "5", "ann"]);
    assert.deepEqual([await redis.ttl("list"), await redis.dbsize()], [-1, 1]);
    assert.equal(await venn.replace("list", []), 0);
    assert.equal(await redis.dbsize(), 0);
  });

  test("changes nothing and leaves nothing when it fails", async (t) => {
    const { venn, redis, server } = await connect(t);
    await redis.sadd("list", "old");
    const stall = () => server.advanceClock(700_000);
    for (const [mishap, rest, error] of [
      [() => Promise.reject(new Error("the source broke")), [], /the source broke/],
      [stall, [3], /expired/],
      [stall, [], /expired/],
      [() => redis.config("SET", "maxmemory", 1), [3], /OOM/],
    ]) {
      async function* source() {
        yield* [1, 2];
        await mishap();
        yield* rest;
      }
      await assert.rejects(venn.replace("list", source(), { batchSize: 2 }), error);
      assert.deepEqual([await redis.smembers("list"), await redis.dbsize()], [["old"], 1]);
    }
  });
});

test("the sets that hold a member are those under the prefix, read as text", async (t) => {
  const { venn, redis, server } = await connect(t, { keyPrefix: "é[a]*:" });
  const names = range(2500, (at) => `tag:${at}`).sort();
  await Promise.all(names.map((name) => redis.sadd(name, "ann", "bob")));
  await redis.sadd(Buffer.from([0xff]), "ann");
  await server.redis.sadd("éa:theirs", "ann");
  assert.deepEqual(await venn.setsHolding("bob"), names);
  assert.deepEqual(await venn.removeEverywhere("ann", { match: "tag:7" }), ["tag:7"]);
  assert.equal((await venn.removeEverywhere("ann")).length, 2500);
  assert.deepEqual(await server.venn.setsHolding("ann"), ["éa:theirs"]);
});

test("on three shards nothing is redirected, and a job misses no shard", async (t) => {
  const { venn, redis, shards } = await connectToShards(t, { keyPrefix: "app:" });
  for (const team of range(30)) {
    const [staff, away, plain] = [`{${team}}:staff`, `{${team}}:away`, `plain:${team}`];
    await redis.sadd(staff, "ann", "bob");
    await venn.addExpiring(away, ["bob"], { seconds: 600 });
    assert.equal(await venn.count(set(staff).minus(away, any())), 1);
    const both = (venn) => [venn.store(`{${team}}:in`, set(staff).minus(away)), venn.count(staff)];
    assert.deepEqual(await venn.transaction(both), [1, 2]);
    assert.deepEqual(await venn.pipeline(both), [1, 2]);
    assert.equal(await venn.replace(plain, venn.stream(staff)), 2);
    assert.deepEqual((await collect(venn.stream(plain))).sort(), ["ann", "bob"]);
  }
  for (const shard of shards) {
    assert.ok((await shard.redis.dbsize()) > 0);
    assert.doesNotMatch(await shard.redis.info("errorstats"), /MOVED/);
  }
  await assert.rejects(venn.count(any("{1}:staff", "{2}:staff")), /CROSSSLOT/);
  assert.equal((await venn.removeEverywhere("ann")).length, 90);
  assert.equal((await venn.setsHolding("bob")).length, 90);
  await shards[1].stop();
  await assert.rejects(venn.setsHolding("bob"));
  await assert.rejects(venn.setsHolding("bob"));
});
