import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";

import { any, bits, required, score, set } from "venn-client";

import { connect, connectToShards, range } from "./support.mjs";

// Those at the end sort differently as numbers, as UTF-16 and as bytes.
const EVERYONE = [
  ...range(300, (at) => String((at - 20) * 30_011)),
  ...range(300, (at) => `user:${at}`),
  ...["9223372036854775807", "9223372036854775808", "007", "-0", "", "\uffee", "😀"],
];
const every = (step) => EVERYONE.filter((_, at) => at % step !== 1);
const SETS = { mon: every(2), tue: every(3), wed: every(5), out: ["user:4"] };
const AGES = EVERYONE.map((member, at) => ({ member, score: (at % 40) / 2 }));
const DAYS = ["mon", "tue", "wed"];

function answersOf(venn) {
  const week = any(DAYS).minus(required("out"));
  const adults = week.and(score("age").gte(9));
  const after = { member: "user:7", score: 13.5 };
  return Promise.all([
    venn.count(adults),
    venn.count(week, { limit: 50 }),
    venn.members(adults).then((members) => members.sort()),
    venn.page(week),
    venn.page(week, { descending: true, after: "user:15", offset: 7, limit: 90 }),
    venn.pageByScore(week, "age", { descending: true, after, offset: 3, limit: 40 }),
    venn.top(adults, DAYS, { limit: 150 }),
    venn.top(week, DAYS, { limit: 20, jaccard: "age" }),
    venn.facets(adults, DAYS),
    venn.stats(adults, "age"),
    venn.statsBy(week, "age", [...DAYS, "out"]),
    venn.draw(adults, 25, { seed: "é" }),
  ]);
}

test("three shards answer as one node does, through a rebalance", async (t) => {
  const [lone, { venn, shards }] = await Promise.all([
    connect(t),
    connectToShards(t, { keyPrefix: "app:" }),
  ]);
  await venn.createPartitioned("users", 16);
  const users = await venn.openPartitioned("users");
  for (const [name, members] of Object.entries(SETS))
    assert.equal(await users.add(name, members), await lone.redis.sadd(name, members));
  await users.addScores("age", AGES);
  await lone.redis.zadd("age", ...AGES.flatMap(({ member, score }) => [score, member]));
  const expected = await answersOf(lone.venn);
  assert.deepEqual(await answersOf(users), expected);

  const keysBefore = await shards[0].redis.dbsize();
  const rebalance = [
    "--cluster",
    "rebalance",
    `127.0.0.1:${shards[0].port}`,
    "--cluster-threshold",
    "0.01",
  ];
  let isMoving = true;
  await Promise.all([
    promisify(execFile)("redis-cli", rebalance).finally(() => (isMoving = false)),
    (async () => {
      while (isMoving) assert.deepEqual(await answersOf(users), expected);
    })(),
  ]);
  assert.ok((await shards[0].redis.dbsize()) < keysBefore);
  assert.deepEqual(await answersOf(users), expected);

  assert.equal(await users.store("both", set("mon").and("out")), 1);
  assert.equal(await users.remove("both", ["user:4", "user:5"]), 1);
  await assert.rejects(users.count(required("both")), /required set "both"/);
  await shards[1].redis.flushall();
  await assert.rejects(users.count("mon"), /required key "app:{users:\d+}\/16"/);
  await assert.rejects(users.add("mon", EVERYONE), /required key/);
});

test("a shard that is down fails the query", async (t) => {
  const { venn, shards } = await connectToShards(t, { maxRedirections: 1 });
  const users = await venn.createPartitioned("users", 16);
  await shards[2].stop();
  await assert.rejects(users.count("mon"));
});

test("an unseeded draw is uniform over lopsided partitions, in order too", async (t) => {
  const users = await (await connect(t)).venn.createPartitioned("users", 2);
  await users.add("all", [1, 2, 3, 4 << 16]);
  assert.notEqual(users.key("all", 1), users.key("all", 4 << 16));
  const tally = new Map();
  for (const pair of await Promise.all(range(1200, () => users.draw("all", 2))))
    tally.set(String(pair), (tally.get(String(pair)) ?? 0) + 1);
  assert.equal(tally.size, 12);
  const chiSquared = [...tally.values()].reduce((sum, seen) => sum + (seen - 100) ** 2 / 100, 0);
  assert.ok(chiSquared < 65, `${chiSquared}`); // a fair draw fails once in a billion runs
  assert.equal((await users.draw("all", 9)).length, 4);
});

test("a draw is whole even if a partition shrinks after it is counted", async (t) => {
  const { venn, redis } = await connect(t);
  const users = await venn.createPartitioned("users", 2);
  await users.add("all", [1, 2, 4 << 16]);
  const send = redis.sendCommand.bind(redis);
  redis.sendCommand = (command) => {
    if (command.name === "squerydraw") redis.srem(users.key("all", 1), 1);
    return send(command);
  };
  assert.deepEqual((await users.draw("all", 3)).sort(), ["2", "262144"]);
});

test("the layout is the documented one, and is recorded once", async (t) => {
  const { venn, redis } = await connect(t);
  await assert.rejects(venn.openPartitioned("users"), /no partitioned family/);
  const users = await venn.createPartitioned("users", 1000);
  for (const [member, partition] of [
    ["65535", 209],
    ["65536", 583],
    ["-1", 962],
    ["9223372036854775807", 683],
    ["9223372036854775808", 887],
    ["007", 558],
    ["-0", 756],
    ["é😀", 86],
  ])
    assert.equal(users.key("mon", member), `{users:${partition}}:mon`);
  assert.equal(await redis.get("{users}:partitioning"), "crc32/1000");
  assert.equal(await redis.exists("{users:0}/1000", "{users:999}/1000"), 2);
  await assert.rejects(venn.createPartitioned("users", 8), /exists already/);
  await assert.rejects(venn.createPartitioned("{users}", 8), /braces/);
  await assert.rejects(venn.createPartitioned("others", 0), /from 1/);
  await assert.rejects(users.count(bits("seen")), /cannot be partitioned/);
});
