#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "venn/commands/cluster/mode.h"
#include "venn/commands/server/info/sections.h"
#include "venn/commands/server/memory_use.h"
#include "venn/commands/with_parts.h"
#include "venn/config/settings.h"

namespace venn::info {
namespace {

void add_bytes(Fields out, const std::string& name, size_t bytes) {
  auto scaled = static_cast<double>(bytes);
  std::string_view units = "BKMGTPE";
  for (; scaled >= 1024; scaled /= 1024) units.remove_prefix(1);
  out.add(name, bytes);
  out.add(name + "_human", fmt::format("{:.{}f}{}", scaled, bytes < 1024 ? 0 : 2, units[0]));
}

void add_excess(Fields out, const std::string& name, size_t whole, size_t part) {
  out.add(name + "_ratio", fmt::format("{:.2f}", ratio_of(whole, part)));
  out.add(name + "_bytes", excess_of(whole, part));
}

void add_allocator_pages(Fields out, const AllocatorPages& pages) {
  out.add("allocator_allocated", pages.allocated);
  out.add("allocator_active", pages.active);
  out.add("allocator_resident", pages.resident);
  add_excess(out, "allocator_frag", pages.active, pages.allocated);
  add_excess(out, "allocator_rss", pages.resident, pages.active);
}

void add_processor_time(Fields out, int whose, const std::string& suffix) {
  rusage usage{};
  getrusage(whose, &usage);
  out.add("used_cpu_sys" + suffix,
          fmt::format("{}.{:06}", usage.ru_stime.tv_sec, usage.ru_stime.tv_usec));
  out.add("used_cpu_user" + suffix,
          fmt::format("{}.{:06}", usage.ru_utime.tv_sec, usage.ru_utime.tv_usec));
}

}  // namespace

void server(Fields& out, const Config& config, const Identity& identity, const SliceTimer& timer,
            const Keyspace& data) {
  utsname system{};
  uname(&system);
  const int64_t uptime = (timer.steady_milliseconds() - identity.started_at) / 1000;
  out.add("redis_version", kRedisVersion);
  out.add("venn_version", kVersion);
  out.add("venn_snapshot_format", 3);
  out.add("redis_mode", families::mode_name(config));
  out.add("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  out.add("arch_bits", sizeof(void*) * 8);
  out.add("process_id", getpid());
  out.add("process_supervised", identity.is_supervised ? "systemd" : "no");
  out.add("run_id", identity.run_id);
  out.add("tcp_port", config.port != 0 ? config.port : config.tls_port);
  out.add("server_time_usec", data.shared().environment.clock.unix_microseconds());
  out.add("uptime_in_seconds", uptime);
  out.add("uptime_in_days", uptime / 86400);
  out.add("hz", 1000 / Engine::kTickMilliseconds);
  out.add("config_file", config.file);
}

void clients(Fields& out, const Config& config, const Clients& all, const Tracker& tracker,
             const Scheduler& scheduler) {
  const auto count = [&](auto is_counted) {
    return std::ranges::count_if(all.all(), [&](const auto& entry) {
      return entry.second->outbox.is_open() && is_counted(entry.second->caller);
    });
  };
  out.add("connected_clients",
          count([](const Caller& caller) { return caller.role != Role::kReplica; }));
  out.add("maxclients", config.maxclients);
  const Clients::BufferPeaks peaks = all.recent_peaks();
  out.add("client_recent_max_input_buffer", peaks.input);
  out.add("client_recent_max_output_buffer", peaks.output);
  out.add("blocked_clients", scheduler.waiting());
  out.add("tracking_clients", tracker.clients());
  out.add("pubsub_clients",
          count([](const Caller& caller) { return caller.subscriptions.size() > 0; }));
  out.add("watching_clients",
          count([](const Caller& caller) { return caller.watches.size() > 0; }));
  out.add("clients_in_timeout_table", std::ranges::count_if(all.all(), [](const auto& entry) {
            return entry.second->is_blocked() && entry.second->caller.wait_has_timeout;
          }));
}

void memory(Fields out, const Call& call) {
  const MemoryUse use = MemoryUse::measure(call);
  add_bytes(out, "used_memory", use.used);
  add_bytes(out, "used_memory_rss", use.resident);
  add_bytes(out, "used_memory_peak", use.peak);
  out.add("used_memory_overhead", use.overhead());
  out.add("used_memory_startup", use.at_start);
  out.add("used_memory_dataset", use.dataset());
  add_bytes(out, "used_memory_dictionary", call.shared.sets.dictionary.memory_usage());
  if (use.pages) add_allocator_pages(out, *use.pages);
  add_bytes(out, "total_system_memory",
            static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  add_bytes(out, "used_memory_lua", use.lua);
  out.add("number_of_cached_scripts", part_for<const scripting::ScriptRunner>(call).scripts.size());
  add_bytes(out, "used_memory_scripts", use.scripts);
  add_bytes(out, "maxmemory", static_cast<size_t>(call.config.maxmemory));
  const MemoryCeiling ceiling = call.shared.environment.memory.ceiling();
  add_bytes(out, "memory_ceiling", ceiling.bytes);
  out.add("memory_ceiling_source", ceiling.source);
  add_bytes(out, "memory_data_limit", call.context.budget.data_limit());
  out.add("maxmemory_policy", find_setting("maxmemory-policy")->get(call.config));
  add_excess(out, "mem_fragmentation", use.resident, use.used);
  out.add("mem_not_counted_for_evict", part_for<const Evictor>(call).not_evictable());
  out.add("mem_replication_backlog", use.backlog);
  out.add("mem_clients_slaves", use.replicas);
  out.add("mem_clients_normal", use.clients);
  out.add("mem_aof_buffer", use.log_buffer);
  out.add("mem_allocator", call.shared.environment.memory.allocator());
  out.add("lazyfree_pending_objects", call.shared.reclaimer.pending());
}

void cpu(Fields& out) {
  add_processor_time(out, RUSAGE_SELF, "");
  add_processor_time(out, RUSAGE_CHILDREN, "_children");
  add_processor_time(out, RUSAGE_THREAD, "_main_thread");
}

void cluster(Fields& out, const Config& config) {
  out.add("cluster_enabled", config.cluster_enabled ? 1 : 0);
}

}  // namespace venn::info
