import type { ChainableCommander } from "ioredis";

import { Commands, type Queued } from "./commands";
import { Connection, enqueue, execute, queueOf, type Client } from "./connection";
import type { Operand } from "./expression";
import { removeEverywhere, setsHolding } from "./holders";
import { Partitioned } from "./partitioned";
import { gatherKeyless, type Member, type Request } from "./request";
import { replace, stream, type JobOptions } from "./streams";

export type { Client };

/** Queues Venn's commands on `venn` and any others on `redis`, and returns those to be read. */
export type Batch<T> = (
  venn: Commands<"queued">,
  redis: ChainableCommander,
) => { [At in keyof T]: Queued<T[At]> };

/** Venn's own commands and whole jobs, over a client that stays yours to use and to close. */
export class Venn extends Commands<"direct"> {
  readonly #connection: Connection;

  constructor(redis: Client) {
    const connection = new Connection(redis);
    super(connection.scope, connection.direct);
    this.#connection = connection;
  }

  /** Sends commands in one write. It rejects with the first error of any of them. */
  pipeline<T extends unknown[] | []>(batch: Batch<T>): Promise<T> {
    return this.#run(this.#connection.redis.pipeline(), batch);
  }

  /** The same between MULTI and EXEC. If WATCH stops it, the error's name is `WatchError`. */
  transaction<T extends unknown[] | []>(batch: Batch<T>): Promise<T> {
    return this.#run(this.#connection.redis.multi(), batch);
  }

  /** Yields each member once, in no order, from a result that is computed once. */
  stream(of: Operand, options?: JobOptions): AsyncGenerator<string, void> {
    return stream(this.#connection, of, options);
  }

  /**
   * Replaces a set at one instant, and counts its members. After a failure it is as it was, unless
   * the error's name is `UnconfirmedError`: then it is either the old set or the new one.
   */
  replace(
    key: string,
    members: Iterable<Member> | AsyncIterable<Member>,
    options?: JobOptions,
  ): Promise<number> {
    return replace(this.#connection, key, members, options);
  }

  /** The names of the sets that hold a member, on all shards. `match` is a glob. */
  setsHolding(member: Member, { match = "*" } = {}): Promise<string[]> {
    return setsHolding(this.#connection, member, match);
  }

  /** Removes a member from those sets, and gives their names. */
  removeEverywhere(member: Member, { match = "*" } = {}): Promise<string[]> {
    return removeEverywhere(this.#connection, member, match);
  }

  /** Records a new family of partitioned sets. It fails if there is one by that name. */
  createPartitioned(family: string, partitions: number): Promise<Partitioned> {
    return Partitioned.create(this.#connection, family, partitions);
  }

  /** Opens a family that has been created, in this language or another. */
  openPartitioned(family: string): Promise<Partitioned> {
    return Partitioned.open(this.#connection, family);
  }

  async #run<T extends unknown[]>(pipeline: ChainableCommander, batch: Batch<T>): Promise<T> {
    type Reader = (replies: unknown[]) => unknown;
    const start = pipeline.length; // MULTI has no place among the replies
    const queue = <R>(build: () => Request<R>) => {
      const [request, at] = [build(), pipeline.length - start];
      enqueue(pipeline, request);
      const read: Reader = (replies) => request.decode(replies[at]);
      return read as unknown as Queued<R>;
    };
    const readers = batch(new Commands<"queued">(this.scope, queue), pipeline) as unknown;
    if (!Array.isArray(readers) || readers.some((read) => typeof read !== "function"))
      throw new TypeError("a batch must return an array of the Venn calls that it has queued");
    const commands = queueOf(pipeline).slice(start);
    if (commands.some(({ name }) => /^(multi|exec|discard)$/i.test(name)))
      throw new TypeError("a batch must not have MULTI, EXEC or DISCARD: use transaction()");
    if (this.#connection.redis.isCluster) gatherKeyless(commands);
    const replies = await execute(pipeline);
    return (readers as Reader[]).map((read) => read(replies)) as T;
  }
}
