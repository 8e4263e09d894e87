// An object mapper: hashes for the objects, sets and sorted sets for their indexes and links.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";

const require = createRequire(import.meta.resolve("nohm"));
const { Nohm: nohm } = require("nohm");
const client = require("redis").createClient(Number(process.env.VENN_PORT), "127.0.0.1");
await once(client, "ready");
nohm.setClient(client);
nohm.setPrefix("app");

const User = nohm.model("User", {
  properties: {
    name: { type: "string", unique: true },
    city: { type: "string", index: true },
    age: { type: "integer", index: true },
  },
});

async function save(properties) {
  const user = new User();
  user.property(properties);
  await user.save();
  return user;
}

const ann = await save({ name: "Ann", city: "Oslo", age: 41 });
const bob = await save({ name: "Bob", city: "Oslo", age: 29 });
const cat = await save({ name: "Cat", city: "Lima", age: 33 });
await assert.rejects(save({ name: "Ann", city: "Rome", age: 5 }));

assert.equal((await User.load(bob.id)).property("age"), 29);
assert.deepEqual(await User.find({ city: "Oslo", age: { min: 30 } }), [ann.id]);
assert.deepEqual(await User.sort({ field: "age" }), [bob.id, cat.id, ann.id]);
assert.deepEqual(await User.sort({ field: "name", direction: "DESC" }), [cat.id, bob.id, ann.id]);

ann.link(bob, "friend");
await ann.save();
assert.deepEqual(await ann.getAll("User", "friend"), [bob.id]);
await bob.remove();
assert.deepEqual(await ann.getAll("User", "friend"), []);
assert.deepEqual(await User.find({ city: "Oslo" }), [ann.id]);
client.quit();
