#include "venn/commands/families.h"
#include "venn/core/hll/counter.h"
#include "venn/engine/execution/call.h"

namespace venn::families {
namespace {

std::optional<std::string_view> read_counter(Call& call, std::string_view key) {
  const auto bytes = call.db.read_string(key);
  if (bytes) hll::check(*bytes);
  return bytes;
}

template <typename Change>
bool edit_counter(Call& call, std::string_view key, Change&& change) {
  call.events = &events::kCounterAdd;
  return call.db.edit_string(key, [&](Value::Ptr& value, bool exists) {
    if (exists) hll::check(value->payload());
    return change(hll::Counter(value, static_cast<size_t>(call.config.hll_sparse_max_bytes)));
  });
}

void pfadd(Call& call) {
  const auto key = call.args.next();
  call.reply.integer(edit_counter(call, key, [&](hll::Counter counter) {
    bool changed = counter.is_new();
    for (const std::string_view element : call.args.rest())
      changed |= counter.raise(hll::observe(element));
    return changed;
  }));
}

uint64_t count_one(Call& call, std::string_view key) {
  const auto bytes = read_counter(call, key);
  if (!bytes) return 0;
  if (const auto cached = hll::cached_count(*bytes)) return *cached;
  hll::Registers registers;
  hll::merge(*bytes, registers);
  const uint64_t count = registers.estimate();
  edit_counter(call, key, [&](hll::Counter counter) {
    counter.cache_count(count);
    return true;
  });
  return count;
}

// True if any of them is dense.
bool merge_counters(Call& call, Texts keys, hll::Registers& registers) {
  bool any_dense = false;
  for (const std::string_view key : keys) {
    if (const auto bytes = read_counter(call, key)) {
      hll::merge(*bytes, registers);
      any_dense |= hll::is_dense(*bytes);
    }
  }
  return any_dense;
}

void pfcount(Call& call) {
  if (call.args.size() == 1) {
    call.reply.integer(count_one(call, call.args.next()));
    return;
  }
  hll::Registers registers;
  merge_counters(call, call.args.rest(), registers);
  call.reply.integer(registers.estimate());
}

void pfmerge(Call& call) {
  const Texts keys = call.args.rest();
  hll::Registers registers;
  const bool any_dense = merge_counters(call, keys, registers);
  edit_counter(call, keys[0], [&](hll::Counter counter) {
    if (any_dense) counter.make_dense();
    counter.raise_all(registers);
    return true;
  });
  call.reply.ok();
}

}  // namespace

Rows hyperloglog() {
  using namespace key_use;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"pfadd",
       -2,
       kWrite | kGrows | kFast | kBrief,
       kOneKey.which_it(kAdds),
       {pfadd, {Parts::Join::kAny, 1}},
       "key [element...]",
       "Adds elements to a counter."},
      {"pfcount", -2, kRead | kCaches, kEveryKey.which_it(kReadWrite | kAccess), pfcount, "key...",
       "Estimates how many distinct elements the counters have seen."},
      {"pfmerge", -2, kWrite | kGrows, kDestinationAndKeys.which_it(kAdds | kAccess, kReads),
       pfmerge, "destination [source...]", "Merges counters into one."},
  });
  return kRows;
}

}  // namespace venn::families
