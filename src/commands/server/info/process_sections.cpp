#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "venn/commands/server/info/sections.h"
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
  const double ratio = static_cast<double>(whole) / static_cast<double>(std::max<size_t>(part, 1));
  out.add(name + "_ratio", fmt::format("{:.2f}", ratio));
  out.add(name + "_bytes", static_cast<int64_t>(whole) - static_cast<int64_t>(part));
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
  out.add("redis_mode", config.cluster_enabled ? "cluster" : "standalone");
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

void memory(Fields& out, const Config& config, const Keyspace& data, const MemoryBudget& budget,
            const RoomMaker& room, const ServerStats& stats, const Replication& replication,
            const scripting::ScriptRunner& runner, const Persistence& stored,
            const Identity& identity) {
  MemoryMeter& meter = data.shared().environment.memory;
  const size_t used = meter.allocated();
  const size_t resident = meter.resident();
  const size_t log_buffer = stored.status().buffered;
  const size_t overhead = identity.memory_at_start + budget.clients().buffers + log_buffer +
                          replication.history.backlog_size() + replication.replicas.buffered() +
                          runner.scripts.memory_usage();
  add_bytes(out, "used_memory", used);
  add_bytes(out, "used_memory_rss", resident);
  add_bytes(out, "used_memory_peak", std::max(used, stats.peak_memory));
  out.add("used_memory_overhead", overhead);
  out.add("used_memory_startup", identity.memory_at_start);
  out.add("used_memory_dataset", used - std::min(used, overhead));
  if (const auto pages = meter.pages()) add_allocator_pages(out, *pages);
  add_bytes(out, "total_system_memory",
            static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  add_bytes(out, "used_memory_lua", runner.scripts.memory_usage());
  out.add("number_of_cached_scripts", runner.scripts.size());
  add_bytes(out, "used_memory_scripts", runner.scripts.weight());
  add_bytes(out, "maxmemory", static_cast<size_t>(config.maxmemory));
  out.add("maxmemory_policy", find_setting("maxmemory-policy")->get(config));
  add_excess(out, "mem_fragmentation", resident, used);
  out.add("mem_not_counted_for_evict", room.not_evictable());
  out.add("mem_replication_backlog", replication.history.backlog_size());
  out.add("mem_clients_slaves", replication.replicas.buffered());
  out.add("mem_clients_normal", budget.clients().buffers);
  out.add("mem_aof_buffer", log_buffer);
  out.add("mem_allocator", meter.allocator());
  out.add("lazyfree_pending_objects", data.shared().reclaimer.pending());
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
