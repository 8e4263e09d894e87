import { Command } from "ioredis";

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

export const argumentOf = (member: Member): Argument =>
  typeof member === "bigint" ? String(member) : member;

export function numberText(value: number): string {
  if (typeof value !== "number" || Number.isNaN(value))
    throw new TypeError(`a score must be a number, not ${String(value)}`);
  return String(value).replace("Infinity", "inf");
}

/** RESP2 gives a score as text, and RESP3 as a number. */
export const numberOf = (reply: unknown): number =>
  typeof reply === "string" ? Number(reply.replace("inf", "Infinity")) : (reply as number);

/** Another name in the slot of a key. It begins with that key, for the sake of ACL patterns. */
export function besideKey(key: string, suffix: string): string {
  const hasTag = /^[^{]*\{[^}]+\}/.test(key);
  return hasTag ? `${key}:${suffix}` : `${key}{${key}}:${suffix}`;
}
