#include "venn/commands/jobs/roaring.h"

#include <array>

#include "venn/commands/families.h"
#include "venn/commands/sets/query_arguments.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

// A policy that evicts can make room for anything up to the limit.
size_t room_for_import(const Call& call, const MemoryBudget& budget, std::string_view key) {
  if (call.caller.applies_effects()) return SIZE_MAX;
  if (call.config.maxmemory_policy != EvictionPolicy::kNone) return budget.data_limit();
  const Value* const replaced = call.db.stored().find(key);
  const size_t freed = budget.passing() + (replaced != nullptr ? replaced->memory_usage() : 0);
  const size_t taken = budget.used() - std::min(budget.used(), freed);
  return budget.data_limit() - std::min(budget.data_limit(), taken);
}

Job simport(Call& call, MemoryBudget& budget) {
  const auto key = call.args.next();
  const roaring::Width width = take_roaring_width(call.args);
  return jobs::import_roaring(call, key, call.args.next(), width,
                              room_for_import(call, budget, key));
}

Job sexport(Call& call) {
  const auto key = call.args.next();
  const roaring::Width width = take_roaring_width(call.args);
  return jobs::export_roaring(call, call.db.read_set(key), width);
}

}  // namespace

Rows set_roaring() {
  constexpr KeyPositions kDestination{1, 1, 1, 0, 1};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"simport", 4, kWrite | kGrows, kDestination, with_parts<simport>,
       "key (ROARING32 | ROARING64) payload",
       "Stores the integers of a Roaring bitmap as a set. Venn's own."},
      {"sexport", 3, kRead, kOneKey, sexport, "key (ROARING32 | ROARING64)",
       "Returns a set of integers as a Roaring bitmap. Venn's own."},
  });
  return kRows;
}

}  // namespace venn::families
