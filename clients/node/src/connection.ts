import type { ChainableCommander, Cluster, Command, Redis } from "ioredis";

import { Commands } from "./commands";
import type { Scope } from "./query";
import { checkedName, numberOf, RoutedCommand, type Argument, type Request } from "./request";

export type Client = Redis | Cluster;

/** What is used of a pipeline, and missing from its declared type. */
type Pipeline = ChainableCommander & Pick<Redis, "sendCommand"> & { _queue: Command[] };

/** A standard command on one key, which has its prefix. */
export function onKey<T>(
  name: string,
  key: string,
  args: Argument[],
  decode: (reply: unknown) => T,
): Request<T> {
  return { name, args: [key, ...args], keys: [key], decode };
}

export const exists = (key: string) => onKey("exists", key, [], (reply) => numberOf(reply) === 1);

/** Sends requests through the user's client. */
export class Connection {
  readonly prefix: string;
  readonly scope: Scope = { keyOf: (name) => this.prefix + checkedName(name) };

  constructor(readonly redis: Client) {
    this.prefix = redis.options.keyPrefix ?? "";
  }

  async send<T>(request: Request<T>): Promise<T> {
    return request.decode(await this.redis.sendCommand(new RoutedCommand(request)));
  }

  /** A request that cannot be built fails as one that the server refuses does. */
  readonly direct = async <T>(build: () => Request<T>): Promise<T> => this.send(build());

  commands(scope: Scope): Commands<"direct"> {
    return new Commands<"direct">(scope, this.direct);
  }

  async transaction<T extends unknown[]>(...requests: { [At in keyof T]: Request<T[At]> }) {
    const multi = this.redis.multi();
    for (const request of requests) enqueue(multi, request);
    const replies = await execute(multi);
    return requests.map((request, at) => request.decode(replies[at])) as T;
  }
}

export function enqueue(pipeline: ChainableCommander, request: Request<unknown>): void {
  (pipeline as Pipeline).sendCommand(new RoutedCommand(request));
}

export const queueOf = (pipeline: ChainableCommander) => (pipeline as Pipeline)._queue;

/** Gives the replies, or throws the first error among them. */
export async function execute(pipeline: ChainableCommander): Promise<unknown[]> {
  const outcomes = await pipeline.exec().catch((error: Error & { previousErrors?: Error[] }) => {
    throw error.previousErrors?.[0] ?? error; // EXECABORT does not say why
  });
  if (outcomes === null) {
    const message = "the transaction did not run, because a watched key had changed";
    throw Object.assign(new Error(message), { name: "WatchError" });
  }
  return outcomes.map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
