#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/server/memory_use.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

void memory_usage(Call& call) {
  const auto key = call.args.next();
  while (!call.args.empty()) {
    call.args.expect("samples");
    if (call.args.integer() < 0) throw CommandError(errors::kSyntax);
  }
  const Value* value = call.db.peek(key);
  value == nullptr ? call.reply.null() : call.reply.integer(call.db.stored().memory_usage(*value));
}

void memory_stats(Call& call, const Keyspace& keyspace) {
  const MemoryUse use = MemoryUse::measure(call);
  Reply& reply = call.reply;
  const auto amount = [&](std::string_view name, size_t number) {
    reply.field(name, static_cast<int64_t>(number));
  };
  const auto real = [&](std::string_view name, double number) {
    reply.bulk(name);
    reply.real(fmt::format("{}", number));
  };
  const auto excess = [&](std::string_view ratio, std::string_view bytes, size_t whole,
                          size_t part) {
    real(ratio, ratio_of(whole, part));
    reply.field(bytes, excess_of(whole, part));
  };
  size_t key_count = 0;
  for (const Database& db : keyspace) key_count += db.size();
  const size_t grown = use.used - std::min(use.used, use.at_start);

  reply.map(use.pages ? 28 : 19);
  amount("peak.allocated", use.peak);
  amount("total.allocated", use.used);
  amount("startup.allocated", use.at_start);
  amount("replication.backlog", use.backlog);
  amount("clients.slaves", use.replicas);
  amount("clients.normal", use.clients);
  amount("aof.buffer", use.log_buffer);
  amount("lua.caches", use.scripts);
  amount("script.VMs", use.lua);
  amount("overhead.total", use.overhead());
  amount("keys.count", key_count);
  amount("keys.bytes-per-key", key_count == 0 ? 0 : grown / key_count);
  amount("dataset.bytes", use.dataset());
  real("dataset.percentage", 100 * ratio_of(use.dataset(), grown));
  amount("dictionary.strings", call.shared.sets.dictionary.size());
  amount("dictionary.bytes", call.shared.sets.dictionary.memory_usage());
  real("peak.percentage", 100 * ratio_of(use.used, use.peak));
  if (use.pages) {
    const auto [allocated, active, resident] = *use.pages;
    amount("allocator.allocated", allocated);
    amount("allocator.active", active);
    amount("allocator.resident", resident);
    excess("allocator-fragmentation.ratio", "allocator-fragmentation.bytes", active, allocated);
    excess("allocator-rss.ratio", "allocator-rss.bytes", resident, active);
    excess("rss-overhead.ratio", "rss-overhead.bytes", use.resident, resident);
  }
  excess("fragmentation", "fragmentation.bytes", use.resident, use.used);
}

void memory_doctor(Call& call, const MemoryBudget& budget) {
  // Less than this is not worth an operator's time, whatever its share.
  constexpr size_t kNotable = 16 * kMebibyte;
  const MemoryUse use = MemoryUse::measure(call);
  std::string report;
  const auto check = [&](size_t bytes, std::string_view finding) {
    if (bytes > std::max(kNotable, use.used / 3))
      report += fmt::format("* {} MiB {}\n", bytes / size_t{kMebibyte}, finding);
  };
  check(use.peak - use.used, "more was in use at the peak. Size the machine for the peak.");
  if (use.pages) {
    check(use.pages->active - std::min(use.pages->active, use.pages->allocated),
          "is lost to fragmentation. New data will fill it, and a restart gives it back.");
  }
  check(use.clients, "is in clients' buffers. See CLIENT LIST, and set maxmemory-clients.");
  check(use.replicas, "waits for replicas that lag. See client-output-buffer-limit.");
  check(use.log_buffer, "waits to reach the append-only log. Check the disk.");
  check(use.lua, "is held by Lua. SCRIPT FLUSH frees it.");
  check(budget.working(), "is held by heavy commands that are under way.");
  const size_t limit = budget.data_limit();
  if (call.config.maxmemory_policy == EvictionPolicy::kNone &&
      use.used - std::min(use.used, budget.passing()) > limit / 10 * 9)
    report += "* Data has over 90% of what it may take. At the limit, noeviction refuses writes.\n";
  call.reply.verbatim(report.empty() ? "No problem with memory was found.\n" : report);
}

}  // namespace

Rows memory() {
  using namespace key_use;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"memory", -2, 0, kNoKeys, {}, "", "Shows the use of memory."},
      {"memory|usage", -3, kRead, kKeyAfterSubcommand.which_it(kInspects), memory_usage,
       "key [SAMPLES count]", "Gives the bytes of a key, with its share of the dictionary."},
      {"memory|stats", 2, 0, kNoKeys, with_parts<memory_stats>, "", "Tells where the memory is."},
      {"memory|doctor", 2, 0, kNoKeys, with_parts<memory_doctor>, "",
       "Names what takes much memory besides the data, with advice."},
  });
  return kRows;
}

}  // namespace venn::families
