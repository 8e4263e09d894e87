// Compiled against the installed package, and never run.
import { Cluster, Redis } from "ioredis";
import { any, score, Venn, type Scored } from "venn-client";

const venn = new Venn(Math.random() < 0.5 ? new Redis() : new Cluster([]));
const adults = any(["mon", "tue"]).and(score("age").gte(18));

export const results: [number, Scored[]] = await venn.transaction((venn, redis) => {
  redis.sadd("mon", "ann");
  return [venn.count(adults), venn.pageByScore(adults, "age")];
});
const [count] = await venn.pipeline((venn) => [venn.count(adults), venn.members(adults)]);
export const half: number = count / 2;

// @ts-expect-error A count is no list.
export const wrong: [string[]] = await venn.pipeline((venn) => [venn.count(adults)]);
// @ts-expect-error A score is no set until it is compared.
await venn.count(score("age"));
