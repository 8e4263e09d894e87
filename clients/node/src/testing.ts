import { spawn } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { Redis } from "ioredis";

import { Venn } from "./venn";

export interface ServerOptions {
  /** By default `VENN_SERVER`, or else that of the npm package, or else the one on the PATH. */
  binary?: string;
  /** Further flags, such as `["--cluster-enabled", "yes"]`. */
  args?: readonly string[];
}

export interface TestServer {
  readonly port: number;
  readonly url: string;
  /** A client that is closed with the server. */
  readonly redis: Redis;
  readonly venn: Venn;
  /** Moves the server's time on, so that keys and members expire without a sleep. */
  advanceClock(milliseconds: number): Promise<void>;
}

export interface StartedServer extends TestServer {
  stop(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

type Hook = (run: () => Promise<void>) => unknown;

const BINARY_PACKAGE = `venn-server-${process.platform}-${process.arch}`;

const START_SECONDS = 30;

// Taken now, before a test can put fake timers in its place.
const sleep = setTimeout;

// Runs a command, and kills it when its input closes, as that does even if this process is killed.
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec "$@" 2>&1';

function findBinary(): string {
  if (process.env.VENN_SERVER) return process.env.VENN_SERVER;
  try {
    return require.resolve(`${BINARY_PACKAGE}/bin/venn-server`);
  } catch {
    return "venn-server";
  }
}

/** Starts an empty server on a free port of 127.0.0.1. Stop it, or declare it with `await using`. */
export async function startServer(options: ServerOptions = {}): Promise<StartedServer> {
  const { binary = findBinary(), args = [] } = options;
  if (args.includes("--daemonize")) throw new Error("--daemonize would outlive the test");
  const folder = await mkdtemp(join(tmpdir(), "venn-"));
  const portFile = join(folder, "port");
  const flags = ["--port", "auto", "--bind", "127.0.0.1", "--dir", folder, "--save", ""];
  const command = [
    binary,
    ...flags,
    "--enable-test-clock",
    "yes",
    "--port-file",
    portFile,
    ...args,
  ];
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", ...command]);
  const ended = new Promise<unknown>((resolve) => child.on("exit", resolve).on("error", resolve));
  const end = async () => {
    child.stdin.destroy();
    await ended;
    await rm(folder, { recursive: true, force: true });
  };

  let log = "";
  const record = (chunk: Buffer) => (log += String(chunk));
  child.stdout.on("data", record);
  let port = NaN;
  const deadline = performance.now() + START_SECONDS * 1000;
  while (Number.isNaN(port) && !child.stdout.closed) {
    if (performance.now() > deadline) {
      log += `It was not ready in ${START_SECONDS} seconds.\n`;
      break;
    }
    await sleep(5);
    port = parseInt(await readFile(portFile, "utf8").catch(() => ""));
  }
  if (!port) {
    await end();
    const advice = `Install ${BINARY_PACKAGE}, or set VENN_SERVER.`;
    throw new Error(
      `${binary} did not start on a TCP port:\n${log}${(await ended) === 127 ? advice : ""}`,
    );
  }

  child.stdout.off("data", record).resume();

  const redis = new Redis({ host: "127.0.0.1", port, lazyConnect: true });
  const stop = () => {
    redis.disconnect();
    return end();
  };
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    redis,
    venn: new Venn(redis),
    advanceClock: async (milliseconds) => void (await redis.call("clock", "advance", milliseconds)),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}

/** Gives each test a fresh server. It takes the hooks of Jest, Vitest or `node:test`. */
export function serverPerTest(
  beforeEach: Hook,
  afterEach: Hook,
  options?: ServerOptions,
): TestServer {
  // A stack, since node:test runs the hooks for subtests too.
  const running: StartedServer[] = [];
  beforeEach(async () => void running.push(await startServer(options)));
  afterEach(async () => running.pop()?.stop());
  const current = () => {
    if (running.length === 0) throw new Error("the server runs only during a test");
    return running[running.length - 1];
  };
  return {
    get port() {
      return current().port;
    },
    get url() {
      return current().url;
    },
    get redis() {
      return current().redis;
    },
    get venn() {
      return current().venn;
    },
    advanceClock: (milliseconds) => current().advanceClock(milliseconds),
  };
}
