// Reads Venn's own snapshot, made of the input or damaged by it. Whatever is accepted must be
// sound: it can be combined, edited, saved again and freed.
#include <string>
#include <vector>

#include "fuzz/property.h"
#include "storage/random_data.h"
#include "venn/core/algebra/evaluation.h"
#include "venn/storage/crc64.h"
#include "venn/storage/rdb/reader.h"

namespace venn::test {
namespace {

// Without its checksum.
const std::string& sound_snapshot() {
  static const std::string kBytes = [] {
    Store store;
    RandomData(store.keyspace, 3, 120).add_values(9);
    const std::string bytes = store.save();
    return bytes.substr(0, bytes.size() - sizeof(uint64_t));
  }();
  return kBytes;
}

void exercise(Store& store, const Value& value) {
  constexpr size_t kMostListed = 5000;
  const SetContext& sets = store.keyspace.shared().sets;
  const SetView members(&value);
  if (value.is_string() || members.size() > kMostListed) return;
  const Entries entries = entries_of(value);
  require(entries.size() == members.size(), "members are distinct, and counted");
  for (const auto& [member, entry] : entries)
    require(members.contains(member), "members are found");
  if (!value.is_set()) return;

  Value::Ptr copy = value.clone("");
  Set(copy, sets).add("70000");
  Set(copy, sets).add("new");
  const std::array operands = {members, SetView(copy.get())};
  Sink sink(SIZE_MAX);
  Evaluation evaluation(Expression::over(Operator::kIntersection, operands), sets.dictionary, sink);
  while (evaluation.step()) {
  }
  require(sink.count() == members.size(), "a set is within its copy");
  for (const auto& [member, entry] : entries)
    require(Set(copy, sets).remove(member), "members can go");
}

void load_and_use(std::string bytes, bool is_renumbered) {
  const uint64_t crc = crc64(bytes);
  bytes.append(reinterpret_cast<const char*>(&crc), sizeof(crc));
  Store store;
  Value::Ptr other = Set::make_empty("");
  if (is_renumbered) Set(other, store.keyspace.shared().sets).add(std::string(100, 'o'));
  try {
    store.load(bytes);
  } catch (const StorageError& error) {
    require(std::string_view(error.what()).find("offset") != std::string_view::npos,
            "a refusal gives an offset");
  }
  store.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) { exercise(store, value); });
  Store again;
  again.load(store.save());
  require(again.keyspace[0].size() == store.keyspace[0].size(), "what was loaded can be saved");
  other.reset();
  require(store.strings_left_after_flush() == 0, "every string is freed");
}

}  // namespace
}  // namespace venn::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace venn::test;
  if (size == 0) return 0;
  const bool is_renumbered = (data[0] & 1) != 0;
  if ((data[0] & 2) != 0) {
    load_and_use("VENNDB003\xB0" + std::string(as_text(data + 1, size - 1)) + "\xFF",
                 is_renumbered);
    return 0;
  }
  std::string damaged = sound_snapshot();
  for (size_t at = 1; at + 3 <= size; at += 3)
    damaged[venn::load<uint16_t>(data + at) % damaged.size()] = static_cast<char>(data[at + 2]);
  load_and_use(damaged, is_renumbered);
  return 0;
}
