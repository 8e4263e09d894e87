import { Command } from "ioredis";

import { besideKey } from "./slots";

export type Member = string | number | bigint | Buffer;
export type Argument = string | number | Buffer;

/** A command whose keys are known, and the meaning of its reply. Its keys have their prefix. */
export interface Request<T> {
  name: string;
  args: Argument[];
  keys: string[];
  decode: (reply: unknown) => T;
  readOnly?: boolean;
  binary?: boolean;
}

/** Ends the name of the key that stands for the empty set. */
export const NOTHING = "venn-nothing";

/** ioredis routes by a table of commands, which lacks Venn's, so this one states its own keys. */
export class RoutedCommand extends Command {
  readonly #keys: string[];

  constructor({ name, args, keys, readOnly, binary }: Request<unknown>) {
    super(name, args, { readOnly, replyEncoding: binary ? null : "utf8" });
    this.#keys = keys;
  }

  override getKeys(): string[] {
    return this.#keys;
  }
}

/** A query of no keys could go to any slot, so it joins the other commands in theirs. */
export function gatherKeyless(commands: Command[]): void {
  const isNothing = (key: string | Buffer) => String(key).endsWith(`:${NOTHING}`);
  const neighbour = commands.flatMap((command) => command.getKeys()).find((key) => !isNothing(key));
  if (neighbour === undefined) return;
  for (const command of commands) {
    const keys = command.getKeys();
    if (keys.length === 1 && isNothing(keys[0]))
      keys[0] = command.args[command.args.indexOf(keys[0])] = besideKey(String(neighbour), NOTHING);
  }
}

/** ioredis would turn anything into text, and spread an array. */
export function argumentOf(member: Member): Argument {
  if (typeof member === "bigint") return String(member);
  if (typeof member === "string" || Number.isFinite(member) || Buffer.isBuffer(member))
    return member;
  const kind = member === null || typeof member === "number" ? member : typeof member;
  throw new TypeError(`a member must be a string, a finite number or a Buffer, not ${kind}`);
}

/** These can be iterated, but their characters and bytes are not what was meant. */
export function checkIsList(members: unknown): void {
  if (typeof members === "string" || Buffer.isBuffer(members))
    throw new TypeError("members must not be one string or one Buffer");
}

export function checkedName(name: string): string {
  if (typeof name === "string") return name;
  throw new TypeError(`a key's name must be a string, not ${typeof name}`);
}

export function numberText(value: number): string {
  if (typeof value !== "number" || Number.isNaN(value))
    throw new TypeError(`a score must be a number, not ${String(value)}`);
  return String(value).replace("Infinity", "inf");
}

/** RESP2 gives a score as text, and RESP3 as a number. */
export const numberOf = (reply: unknown): number =>
  typeof reply === "string" ? Number(reply.replace("inf", "Infinity")) : (reply as number);
