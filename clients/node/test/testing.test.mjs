import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { connect } from "node:net";
import { performance } from "node:perf_hooks";
import { afterEach, beforeEach, describe, test } from "node:test";

import { serverPerTest, startServer } from "venn-client/testing";

describe("serverPerTest", () => {
  const server = serverPerTest(beforeEach, afterEach);
  const folders = [];

  for (const turn of [1, 2]) {
    test(`test ${turn} has a fresh server, and the one before is gone`, async () => {
      assert.equal(await server.redis.incr("turns"), 1);
      assert.deepEqual(folders.filter(existsSync), []);
      folders.push((await server.redis.config("GET", "dir"))[1]);
      assert.ok(existsSync(folders.at(-1)));
    });
  }
});

test("a server that cannot start says why", async () => {
  await assert.rejects(startServer({ args: ["--maxclients", "many"] }), /maxclients/);
  await assert.rejects(startServer({ binary: "no-such-server" }), /set VENN_SERVER/);
});

test("a server starts wherever its log goes", async () => {
  for (const args of [
    ["--loglevel", "warning"],
    ["--logfile", "/dev/null"],
  ]) {
    const server = await startServer({ args });
    assert.equal(await server.redis.ping().finally(server.stop), "PONG");
  }
  await assert.rejects(startServer({ args: ["--daemonize", "yes"] }), /outlive/);
});

test("a server that is never ready is given up", async (t) => {
  let now = 0;
  t.mock.method(performance, "now", () => (now += 60_000));
  await assert.rejects(startServer(), /not ready in 30 seconds/);
});

test("a server does not outlive a test process that is killed", async () => {
  const program = `require("venn-client/testing").startServer().then(async ({ port, redis }) =>
    console.log(JSON.stringify([port, (await redis.config("GET", "dir"))[1]])))`;
  const child = spawn(process.execPath, ["--eval", program]);
  const [port, folder] = JSON.parse(await once(child.stdout, "data"));
  const socket = connect(port, "127.0.0.1");
  socket.write("PING\r\n");
  await once(socket, "data");
  child.kill("SIGKILL");
  await once(socket, "close");
  await rm(folder, { recursive: true });
});
