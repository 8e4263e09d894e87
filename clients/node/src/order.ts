// The server's orders, for merging what partitions answer.
import { createHmac } from "node:crypto";

import type { Scored } from "./commands";

/** Its value, if the text is a 64-bit integer in its shortest spelling. */
export function integerOf(text: string): bigint | undefined {
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

const compare = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);

/** Integers by value, and then all others by their bytes, which is not JavaScript's order. */
export function compareMembers(a: string, b: string): number {
  const [x, y] = [integerOf(a), integerOf(b)];
  if (x === undefined) return y === undefined ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : 1;
  return y === undefined ? -1 : compare(x, y);
}

export const compareScored = (a: Scored, b: Scored) =>
  compare(a.score, b.score) || compareMembers(a.member, b.member);

export const compareRanked = (a: Scored, b: Scored) =>
  compare(b.score, a.score) || compareMembers(a.member, b.member);

export function inOrderOfDraw(members: string[], seed: string): string[] {
  return members
    .map((member) => ({ member, lot: createHmac("sha256", seed).update(member).digest() }))
    .sort((a, b) => Buffer.compare(a.lot, b.lot))
    .map(({ member }) => member);
}
