#include <filesystem>

#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/server/config_file.h"
#include "venn/commands/with_parts.h"
#include "venn/config/foreign_directives.h"
#include "venn/config/loader.h"
#include "venn/config/rewrite.h"
#include "venn/config/settings.h"
#include "venn/core/glob.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/staged_file.h"

namespace venn::families {
namespace {

// To a client, and in a rewritten file, `replicaof` is the present role.
Config as_shown(Config config, const ServerRole& role) {
  config.replicaof = role.primary();
  return config;
}

void config_get(Call& call, const ServerRole& role) {
  const Config config = as_shown(call.config, role);
  std::map<std::string, std::string> found;
  for (const std::string_view given : call.args.rest()) {
    const std::string pattern = lowercase(given);
    // A plain name is echoed in the client's own letter case.
    const auto offer = [&](std::string_view name, const auto& value) {
      if (!name.empty() && glob_matches(pattern, name))
        found.emplace(name == pattern ? given : name, value());
    };
    for (const Setting& setting : settings()) {
      for (const auto name : {setting.name, setting.old_name})
        offer(name, [&] { return setting.get(config); });
    }
    for (const auto& entry : call.config.ignored) offer(entry.first, [&] { return entry.second; });
  }
  call.reply.map(found.size());
  for (const auto& [name, value] : found) call.reply.field(name, value);
}

[[noreturn]] void refuse_setting(std::string_view name, std::string_view cause) {
  throw CommandError(
      fmt::format("ERR CONFIG SET failed (possibly related to argument '{}') - {}", name, cause));
}

void check_access(const Call& call, const Setting& setting) {
  const Permission permission = call.config.enable_protected_configs;
  const bool is_trusted = permission == Permission::kYes ||
                          (permission == Permission::kLocal && call.caller.peer.is_local);
  if (setting.access == Access::kAtStart) throw ConfigError("can't set immutable config");
  if (setting.access == Access::kProtected && !is_trusted)
    throw ConfigError("can't set protected config");
}

// A node with no lines has been serving every slot, and must not stop by accident.
void check_first_shards(const std::vector<ShardLine>& shards) {
  size_t slots = 0;
  for (const ShardLine& shard : shards) {
    for (const SlotRange range : shard.ranges) slots += size_t{range.last} - range.first + 1;
  }
  if (!shards.empty() && slots != kHashSlots)
    throw ConfigError("the first line must be this node's own, with the slots 0-16383");
}

void change_setting(const Call& call, Config& config, std::string_view name,
                    std::string_view value) {
  if (const Setting* setting = find_setting(name)) {
    check_access(call, *setting);
    setting->set(config, {&value, 1});
    check_together(config);
    if (call.config.cluster_shards.empty()) check_first_shards(config.cluster_shards);
  } else if (!ignore_directive(config, lowercase(name), {&value, 1})) {
    throw CommandError(
        fmt::format("ERR Unknown option or number of arguments for CONFIG SET - '{}'", name));
  }
}

bool moves_stored_data(const Config& next, const Config& config) {
  return next.dir != config.dir || next.dbfilename != config.dbfilename ||
         next.appendonly != config.appendonly;
}

// Most settings are read where they are used. These two have something to start.
void act_on_changes(Config& config, const Config& before, Persistence& persistence) {
  if (config.dir != before.dir) {
    std::filesystem::current_path(config.dir);
    config.dir = std::filesystem::current_path();
  }
  if (config.appendonly != before.appendonly) persistence.apply_config();
}

// Naming any TLS setting reloads the files, since a renewed certificate keeps its path.
TlsReloader::Commit prepare_tls(const Config& config, const std::set<std::string>& named,
                                const TlsReloader& reloader) {
  const auto first = named.lower_bound(std::string(kTlsPrefix));
  if (first == named.end() || !first->starts_with(kTlsPrefix)) return [] {};
  try {
    return reloader.prepare(config);
  } catch (const std::runtime_error& error) {
    refuse_setting(*first, error.what());
  }
}

// All of the settings change, or none.
void config_set(Call& call, Config& config, Notifier& notifier, Persistence& persistence,
                const Availability& availability, const TlsReloader& tls, access::Users& users,
                Log& log) {
  if (call.args.size() % 2 != 0) throw CommandError(errors::kSyntax);
  Config other = call.config;
  std::set<std::string> seen;
  while (!call.args.empty()) {
    const auto name = call.args.next();
    const Setting* setting = find_setting(name);
    if (!seen.insert(lowercase(setting != nullptr ? setting->name : name)).second)
      refuse_setting(name, "duplicate parameter");
    try {
      change_setting(call, other, name, call.args.next());
    } catch (const ConfigError& error) {
      refuse_setting(name, error.what());
    }
  }
  if (availability.is_loading && moves_stored_data(other, config))
    throw CommandError(errors::kLoading);
  const TlsReloader::Commit commit_tls = prepare_tls(other, seen, tls);
  std::swap(config, other);
  try {
    act_on_changes(config, other, persistence);
  } catch (const std::runtime_error& error) {
    const std::string_view culprit = call.config.dir != other.dir ? "dir" : "appendonly";
    std::swap(config, other);
    std::filesystem::current_path(call.config.dir);
    refuse_setting(culprit, error.what());
  }
  commit_tls();
  warn_of_ignored_directives(config, other, log);
  if (seen.contains("requirepass")) users.take_requirepass();
  notifier.select(config.notify_keyspace_events);
  call.shared.usage = UsageRules::from(config);
  call.reply.ok();
}

std::string rewrite_with_users(std::string_view old_text, Config config,
                               const access::Users& users) {
  if (!config.aclfile.empty()) return rewrite_config(old_text, config);
  if (users.has_outdated_requirepass()) config.requirepass.clear();
  return rewrite_users(rewrite_config(old_text, config), users.config_lines());
}

void config_rewrite(Call& call) {
  if (call.config.file.empty())
    throw CommandError("ERR The server is running without a config file");
  if (const auto failure = rewrite_config_file(call.context.instance))
    throw CommandError("ERR Rewriting config file: " + *failure);
  call.reply.ok();
}

void config_resetstat(Call& call, ServerStats& stats, CommandTable& commands, Replicas& replicas) {
  stats = {};
  commands.reset_stats();
  call.shared.stats = {};
  replicas.stats = {};
  call.reply.ok();
}

// This errs on the side of hiding, since a malformed command can hold a password anywhere.
bool follows_secret_setting(Texts request, size_t at) {
  const std::string setting = at > 2 ? lowercase(request[at - 1]) : "";
  return setting.ends_with("pass") || setting.ends_with("auth") || setting.ends_with("user");
}

}  // namespace

std::optional<std::string> rewrite_config_file(Instance& instance) try {
  const Engine& engine = instance.engine;
  const std::string& path = engine.config.file;
  const std::string old_text = std::filesystem::exists(path) ? read_config_file(path) : "";
  const Config config = as_shown(engine.config, engine.replication.role);
  replace_file(engine.files, path, rewrite_with_users(old_text, config, instance.users));
  return {};
} catch (const std::runtime_error& error) {
  instance.engine.log.warning(fmt::format("CONFIG REWRITE failed: {}", error.what()));
  return error.what();
}

Rows configuration() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"config", -2, 0, kNoKeys, {}, "", "Manages settings."},
      {"config|get", -3, kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys,
       with_parts<config_get>, "pattern...", "Gives the settings that match."},
      {"config|set", -4, kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys,
       with_parts<config_set>, "(setting value)...", "Changes settings: all of them, or none.", "",
       follows_secret_setting},
      {"config|rewrite", 2, kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys, config_rewrite,
       "", "Writes the current settings into the config file."},
      {"config|resetstat", 2, kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys,
       with_parts<config_resetstat>, "", "Zeroes INFO's statistics."},
  });
  return kRows;
}

}  // namespace venn::families
