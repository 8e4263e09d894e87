export type * from "./commands";
export {
  all,
  any,
  atLeast,
  bits,
  exactly,
  required,
  score,
  set,
  type Expression,
  type Operand,
  type Operands,
  type Score,
} from "./expression";
export type { Partitioned } from "./partitioned";
export type { Member } from "./request";
export type { JobOptions } from "./streams";
export { Venn, type Batch, type Client } from "./venn";
