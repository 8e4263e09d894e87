// Full-text search, which keeps a sorted set for each word and for each document.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { promisify } from "node:util";

import reds from "reds";

const redis = createRequire(import.meta.resolve("reds"))("redis");
const client = reds.setClient(redis.createClient(Number(process.env.VENN_PORT), "127.0.0.1"));
const search = reds.createSearch("pets");
const index = promisify(search.index.bind(search));
const find = (words, type) => {
  const query = search.query(words).type(type);
  return promisify(query.end.bind(query))();
};

await index("The cat sleeps, and the other cat watches", 1);
await index("A dog chases a cat", 2);
await index("Dogs sleep outside", 3);
assert.deepEqual(await find("cat", "and"), ["1", "2"]);
assert.deepEqual(await find("cat dog", "and"), ["2"]);
assert.deepEqual((await find("sleep chase", "or")).sort(), ["1", "2", "3"]);

await promisify(search.remove.bind(search))(1);
assert.deepEqual(await find("cat", "and"), ["2"]);
client.quit();
