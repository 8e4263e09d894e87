#include "venn/commands/server/memory_use.h"

#include "venn/commands/with_parts.h"

namespace venn {

MemoryUse MemoryUse::measure(const Call& call) {
  MemoryMeter& meter = call.shared.environment.memory;
  const auto& replication = part_for<const Replication>(call);
  const scripting::Scripts& known = part_for<const scripting::ScriptRunner>(call).scripts;
  const size_t allocated = meter.allocated();
  return {.used = allocated,
          .resident = meter.resident(),
          .peak = std::max(allocated, part_for<const ServerStats>(call).peak_memory),
          .at_start = part_for<const Identity>(call).memory_at_start,
          .clients = part_for<const MemoryBudget>(call).clients().buffers,
          .replicas = replication.replicas.buffered(),
          .backlog = replication.history.backlog_size(),
          .log_buffer = part_for<const Persistence>(call).status().buffered,
          .lua = known.memory_usage(),
          .scripts = known.weight(),
          .pages = meter.pages()};
}

}  // namespace venn
