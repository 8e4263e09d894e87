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
  out.add("redis_mode", "standalone");
  out.add("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  out.add("arch_bits", sizeof(void*) * 8);
  out.add("process_id", getpid());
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
  out.add("blocked_clients", scheduler.waiting());
  out.add("tracking_clients", tracker.clients());
  out.add("pubsub_clients",
          count([](const Caller& caller) { return caller.subscriptions.size() > 0; }));
  out.add("watching_clients",
          count([](const Caller& caller) { return caller.watches.size() > 0; }));
}

void memory(Fields& out, const Config& config, const Keyspace& data, const MemoryBudget& budget,
            const RoomMaker& room, const ServerStats& stats, const Replication& replication,
            const scripting::ScriptRunner& runner) {
  MemoryMeter& meter = data.shared().environment.memory;
  const size_t used = meter.allocated();
  const size_t resident = meter.resident();
  add_bytes(out, "used_memory", used);
  add_bytes(out, "used_memory_rss", resident);
  add_bytes(out, "used_memory_peak", std::max(used, stats.peak_memory));
  add_bytes(out, "used_memory_lua", runner.scripts.memory_usage());
  out.add("number_of_cached_scripts", runner.scripts.size());
  add_bytes(out, "maxmemory", static_cast<size_t>(config.maxmemory));
  out.add("maxmemory_policy", find_setting("maxmemory-policy")->get(config));
  out.add("mem_fragmentation_ratio",
          fmt::format("{:.2f}", static_cast<double>(resident) / static_cast<double>(used)));
  out.add("mem_not_counted_for_evict", room.not_evictable());
  out.add("mem_replication_backlog", replication.history.backlog_size());
  out.add("mem_clients_normal", budget.clients().buffers);
  out.add("mem_allocator", meter.allocator());
  out.add("lazyfree_pending_objects", data.shared().reclaimer.pending());
}

void cpu(Fields& out) {
  add_processor_time(out, RUSAGE_SELF, "");
  add_processor_time(out, RUSAGE_CHILDREN, "_children");
}

void cluster(Fields& out) { out.add("cluster_enabled", 0); }

}  // namespace venn::info
