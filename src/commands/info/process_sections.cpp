#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "venn/commands/info/sections.h"
#include "venn/commands/session.h"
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

void server(const Engine& engine, Fields out) {
  utsname system{};
  uname(&system);
  const int64_t uptime = (engine.timer.steady_milliseconds() - engine.started_at) / 1000;
  out.add("redis_version", kRedisVersion);
  out.add("venn_version", kVersion);
  out.add("redis_mode", "standalone");
  out.add("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  out.add("arch_bits", sizeof(void*) * 8);
  out.add("process_id", getpid());
  out.add("run_id", engine.run_id);
  out.add("tcp_port", engine.config.port);
  out.add("server_time_usec", engine.clock().unix_microseconds());
  out.add("uptime_in_seconds", uptime);
  out.add("uptime_in_days", uptime / 86400);
  out.add("hz", 1000 / Engine::kTickMilliseconds);
  out.add("config_file", engine.config.file);
}

void clients(const Engine& engine, Fields out) {
  const auto count = [&](auto is_counted) {
    return std::ranges::count_if(engine.sessions, [&](const auto& entry) {
      return entry.second->is_open() && is_counted(*entry.second);
    });
  };
  out.add("connected_clients",
          count([](const Session& session) { return session.role != Role::kReplica; }));
  out.add("maxclients", engine.config.maxclients);
  out.add("blocked_clients", engine.scheduler.waiting());
  out.add("pubsub_clients",
          count([](const Session& session) { return session.subscriptions() > 0; }));
  out.add("watching_clients",
          count([](const Session& session) { return session.watches.size() > 0; }));
}

void memory(const Engine& engine, Fields out) {
  const size_t used = engine.memory().allocated();
  const size_t resident = engine.memory().resident();
  add_bytes(out, "used_memory", used);
  add_bytes(out, "used_memory_rss", resident);
  add_bytes(out, "used_memory_peak", std::max(used, engine.stats.peak_memory));
  add_bytes(out, "maxmemory", static_cast<size_t>(engine.config.maxmemory));
  out.add("maxmemory_policy", find_setting("maxmemory-policy")->get(engine.config));
  out.add("mem_fragmentation_ratio",
          fmt::format("{:.2f}", static_cast<double>(resident) / static_cast<double>(used)));
  out.add("mem_not_counted_for_evict", engine.memory_not_evictable());
  out.add("mem_replication_backlog", engine.stream.backlog_size());
  out.add("mem_allocator", engine.memory().allocator());
  out.add("lazyfree_pending_objects", engine.keyspace.shared().reclaimer.pending());
}

void cpu(const Engine& /*engine*/, Fields out) {
  add_processor_time(out, RUSAGE_SELF, "");
  add_processor_time(out, RUSAGE_CHILDREN, "_children");
}

void cluster(const Engine& /*engine*/, Fields out) { out.add("cluster_enabled", 0); }

}  // namespace venn::info
