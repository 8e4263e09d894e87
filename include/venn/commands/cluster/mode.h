#pragma once

#include "venn/commands/with_parts.h"

namespace venn::families {

inline void require_cluster(const Call& call) {
  if (!call.config.cluster_enabled) throw CommandError(errors::kNoCluster);
}

// The row's handler for a command that exists only in Cluster mode. The layout is up to date.
template <auto kHandler>
void in_cluster(Call& call) {
  require_cluster(call);
  part_for<cluster::Layout>(call).refresh();
  with_parts<kHandler>(call);
}

// The row's handler for a command that Cluster mode limits. `kRule` throws if it is past the limit.
template <auto kHandler, auto kRule>
auto limited_in_cluster(Call& call) {
  if (call.config.cluster_enabled) kRule(call);
  return kHandler(call);
}

inline void refuse_whole(const Call& call) {
  throw CommandError("ERR " + uppercase(call.command.name) + " is not allowed in cluster mode");
}

inline void allow_only_database_zero(const Call& call) {
  if (to_integer(call.request[1]) != 0) refuse_whole(call);
}

inline std::string_view mode_name(const Config& config) {
  return config.cluster_enabled ? "cluster" : "standalone";
}

inline const cluster::Shard& take_shard(Arguments& args, const cluster::Layout& layout,
                                        std::string_view error) {
  constexpr size_t kLongestEcho = 128;
  const std::string_view name = args.next();
  if (const cluster::Shard* shard = layout.membership().find(name)) return *shard;
  throw CommandError(std::string(error).append(name.substr(0, kLongestEcho)));
}

}  // namespace venn::families
