import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { all, any, atLeast, bits, exactly, required, score, set } from "venn-client";

import { connect, range } from "./support.mjs";

const scored = (...pairs) => pairs.map(([member, score]) => ({ member, score }));

async function shop(t, options) {
  const { redis, ...rest } = await connect(t, options);
  await redis.sadd("mon", "ann", "bob", 10, 9);
  await redis.sadd("tue", "bob", "cat", 10);
  await redis.sadd("out", "cat");
  await redis.zadd("age", 25, "ann", 34.5, "bob", 30, "cat", "-inf", 9);
  return { redis, ...rest };
}

const DAYS = ["mon", "tue"];

for (const options of [
  { protocol: 2 },
  { protocol: 3, keyPrefix: "app:" },
  { protocol: 3, replyMapping: "resp3" },
  { protocol: 2, stringNumbers: true },
]) {
  describe(JSON.stringify(options), () => {
    test("counts, lists, ranks, draws and stores", async (t) => {
      const { redis, venn, server } = await shop(t, options);
      const week = any(DAYS).minus("out");
      assert.equal(await venn.count(week), 4);
      assert.equal(await venn.count(week, { limit: 3 }), 3);
      assert.deepEqual((await venn.members(all(DAYS))).sort(), ["10", "bob"]);
      assert.deepEqual(await venn.page(week), ["9", "10", "ann", "bob"]);
      const page = { descending: true, after: "bob", offset: 1, limit: 1 };
      assert.deepEqual(await venn.page(week, page), ["10"]);
      assert.deepEqual(await venn.facets(week, ["tue", "out"]), [2, 0]);
      const top = scored(["10", 2], ["bob", 2], ["9", 1]);
      assert.deepEqual(await venn.top(week, DAYS, { limit: 3 }), top);
      assert.deepEqual((await venn.draw(all(DAYS), 5)).sort(), ["10", "bob"]);
      await redis.sadd("tickets", "ann", "bob", "dan", "eve", "fay");
      const seed = "8d1f6c0b52e7a394";
      assert.deepEqual(await venn.draw("tickets", 2, { seed }), ["dan", "ann"]);

      assert.equal(await venn.store("kept", week, { seconds: 600 }), 4);
      assert.equal(Number(await redis.scard("kept")), 4);
      await server.advanceClock(600_001);
      assert.equal(await venn.count("kept"), 0);
    });

    test("scores and bitmaps", async (t) => {
      const { redis, venn } = await shop(t, options);
      const age = score("age");
      assert.deepEqual(await venn.page(age.between(25, 30)), ["ann", "cat"]);
      assert.deepEqual(await venn.page(age.gt(25).and(age.lt(34.5))), ["cat"]);
      assert.deepEqual(await venn.page(age.eq(-Infinity)), ["9"]);
      await redis.zadd("next", 26, "ann", 1, "bob", 40, "cat");
      assert.deepEqual(await venn.page(score("next").lte(age.plus(1))), ["ann", "bob"]);
      assert.deepEqual(await venn.page(score("next").lt(age.plus(-1e-7)).minus("out")), ["bob"]);
      await redis.setbit("seen", 9, 1);
      assert.deepEqual(await venn.page(bits("seen").and("mon")), ["9"]);

      const [first, ...rest] = scored(["9", -Infinity], ["ann", 25], ["bob", 34.5]);
      assert.deepEqual(await venn.pageByScore("mon", "age", { limit: 1 }), [first]);
      assert.deepEqual(await venn.pageByScore("mon", "age", { after: first }), rest);
      const stats = { count: 2, sum: 64.5, min: 30, max: 34.5 };
      assert.deepEqual(await venn.stats("tue", "age"), stats);
      const none = { count: 0, sum: 0, min: null, max: null };
      assert.deepEqual(await venn.statsBy(any(DAYS), "age", ["tue", "absent"]), [stats, none]);
      await redis.zadd("sizes", 1, "ann", 8, "bob");
      const similar = await venn.top("mon", DAYS, { limit: 5, jaccard: "sizes" });
      assert.deepEqual(similar, scored(["ann", 0.5], ["bob", 0.25]));
    });

    test("members that expire", async (t) => {
      const { venn, server } = await shop(t, options);
      const at = new Date(Date.now() + 7_200_000);
      assert.equal(await venn.addExpiring("mon", ["dan", 7n], { seconds: 3600 }), true);
      assert.equal(await venn.addExpiring("mon", ["dan"], { at }, "MNX"), false);
      assert.equal(await venn.addExpiring("mon", ["dan"], "KEEPTTL"), false);
      const outcomes = await venn.expireMembers("mon", ["ann", "dan", "eve"], { at }, "NX");
      assert.deepEqual(outcomes, ["set", "unchanged", "absent"]);
      assert.deepEqual(await venn.expireMembers("mon", [9], { milliseconds: 0 }), ["removed"]);
      const deadlines = await venn.memberDeadlines("mon", ["ann", "bob", "eve"]);
      assert.deepEqual(deadlines, [at.getTime(), Infinity, null]);
      const [left] = await venn.memberTtls("mon", ["dan"]);
      assert.ok(left > 3_500_000 && left <= 3_600_000);
      assert.deepEqual(await venn.persistMembers("mon", [7, "bob"]), [true, false]);
      await server.advanceClock(3_600_000);
      assert.deepEqual(await venn.page("mon"), ["7", "10", "ann", "bob"]);
    });

    for (const batch of ["pipeline", "transaction"]) {
      test(`a ${batch} gives the same results, binary ones too`, async (t) => {
        const { venn } = await shop(t, options);
        const [count, top, bitmap] = await venn[batch]((venn, redis) => {
          redis.sadd("ids", 200, 65535, 4e9);
          const count = venn.count("ids");
          redis.srem("ids", 200);
          return [count, venn.top("tue", DAYS, { limit: 1 }), venn.exportRoaring("ids", 32)];
        });
        assert.deepEqual([count, top], [3, scored(["10", 2])]);
        assert.deepEqual(bitmap, await venn.exportRoaring("ids", 32));
        assert.equal(await venn.importRoaring("copy", 32, new Uint8Array(bitmap)), 2);
        assert.deepEqual(await venn.page("copy"), ["65535", "4000000000"]);
        const misspelt = (venn) => [venn.count("ids"), venn.count(required("idz"))];
        await assert.rejects(venn[batch](misspelt), /idz" does not exist/);
      });
    }
  });
}

test("a required key that is missing fails the command, and nothing is stored", async (t) => {
  const { venn, redis } = await shop(t);
  assert.equal(await venn.count(set("tue").minus(required("out"))), 2);
  await assert.rejects(venn.store("mail", set("tue").minus(required("owt"))), /"owt"/);
  assert.equal(await redis.exists("mail"), 0);
  await assert.rejects(venn.count(required(any("mon", "wed", "tue"))), /"wed"/);
  await assert.rejects(venn.count(required(score("aeg").gte(18))), /"aeg"/);
});

test("WATCH stops a transaction", async (t) => {
  const { venn, redis, server } = await shop(t);
  await redis.watch("mon");
  await server.redis.sadd("mon", "eve");
  const stopped = venn.transaction((venn) => [venn.store("copy", "mon")]);
  await assert.rejects(stopped, { name: "WatchError" });
  assert.equal(await redis.exists("copy"), 0);
});

test("long lists and long chains stay within the server's limits", async (t) => {
  const { venn } = await shop(t);
  const many = [...range(20_000, (at) => `follows:${at}`), "tue"];
  assert.deepEqual(await venn.top(any(many), many, { limit: 1 }), scored(["10", 1]));
  const chain = many.slice(-2000).reduce((rest, key) => rest.minus(key), set("mon"));
  assert.deepEqual(await venn.page(chain), ["9", "ann"]);
});

test("empty lists are empty, and mistakes are named", async (t) => {
  const { venn } = await shop(t);
  assert.equal(await venn.count(any([])), 0);
  assert.deepEqual(await venn.facets("mon", []), []);
  assert.deepEqual(await venn.statsBy("mon", "age", []), []);
  await assert.rejects(venn.count(all([])), /at least one/);
  await assert.rejects(venn.count(score("age").gt(NaN)), /must be a number/);
  assert.throws(() => any("mon", undefined), /not undefined/);
  assert.throws(() => score("age").plus(1).gt(2), /on the right/);
  await assert.rejects(
    venn.pipeline((venn) => venn.count("mon")),
    /must return an array/,
  );
});

test("random expressions mean what a model says", async (t) => {
  const { venn, redis } = await connect(t, { keyPrefix: "app:" });
  let state = 1;
  const below = (bound) => (state = (state * 48271) % 2147483647) % bound;
  // A member is in the keys of its bits, so all combinations occur.
  const [names, everyone] = [["", "k1", "a b", "{x}", "é"], range(32)];
  const holds = (at) => (member) => Boolean((member >> at) & 1);
  for (const [at, name] of names.entries()) await redis.sadd(name, everyone.filter(holds(at)));

  function generate(depth) {
    const at = below(names.length);
    if (depth === 0 || below(3) === 0) return [set(names[at]), holds(at)];
    const [first, isInFirst] = generate(depth - 1);
    const rest = range(below(4), () => generate(depth - 1));
    const others = rest.map(([expression]) => expression);
    const hits = (member) => rest.filter(([, has]) => has(member)).length;
    const n = 1 + below(rest.length + 1);
    return [
      [any(others), (m) => hits(m) > 0],
      [first.or(others), (m) => isInFirst(m) || hits(m) > 0],
      [first.and(others), (m) => isInFirst(m) && hits(m) === rest.length],
      [first.minus(others), (m) => isInFirst(m) && hits(m) === 0],
      [first.xor(any(others)), (m) => isInFirst(m) !== hits(m) > 0],
      [atLeast(n, first, others), (m) => isInFirst(m) + hits(m) >= n],
      [exactly(n, first, others), (m) => isInFirst(m) + hits(m) === n],
      [required(first), isInFirst],
    ][below(8)];
  }
  for (const [expression, has] of range(300, () => generate(3)))
    assert.deepEqual(await venn.page(expression), everyone.filter(has).map(String));
});

test("what is not a member or a name is refused, and nothing is written", async (t) => {
  const { venn, redis } = await connect(t);
  const users = await venn.createPartitioned("users", 2);
  const keys = await redis.dbsize();
  for (const bad of [undefined, null, { id: 1 }, ["x", "y"], true, NaN]) {
    await assert.rejects(venn.replace("d", ["ann", bad]), /a member must be/);
    await assert.rejects(venn.addExpiring("d", [bad], { seconds: 600 }), /a member must be/);
    await assert.rejects(venn.removeEverywhere(bad), /a member must be/);
    await assert.rejects(users.add("d", ["ann", bad]), /a member must be/);
    assert.throws(() => users.key("d", bad), /a member must be/);
    await assert.rejects(venn.replace(bad, ["ann"]), /name must be/);
    await assert.rejects(users.add(bad, ["ann"]), /name must be/);
  }
  for (const one of ["ann", Buffer.from("ann")]) {
    await assert.rejects(venn.replace("d", one), /must not be one/);
    await assert.rejects(venn.addExpiring("d", one, { seconds: 600 }), /must not be one/);
    await assert.rejects(users.add("d", one), /must not be one/);
  }
  const nested = (venn, redis) => (redis.multi(), [venn.addExpiring("d", [1], { seconds: 600 })]);
  await assert.rejects(venn.pipeline(nested), /must not have MULTI/);
  await assert.rejects(venn.transaction(nested), /must not have MULTI/);
  assert.equal(await redis.dbsize(), keys);
});
