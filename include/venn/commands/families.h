#pragma once

#include <span>
#include <vector>

#include "venn/engine/execution/command_table.h"

// Each family of commands lives in one file, with its rows at the end.
namespace venn::families {

using Rows = std::span<const CommandRow>;

Rows sets();
Rows set_draws();
Rows set_algebra();
Rows set_queries();
Rows set_scans();
Rows set_roaring();
Rows member_expiry();
Rows sorted_sets();
Rows sorted_set_ranges();
Rows sorted_set_removals();
Rows sorted_set_algebra();
Rows hashes();
Rows field_expiry();
Rows hyperloglog();
Rows strings();
Rows counters();
Rows comparing();
Rows bitmaps();
Rows bitfields();
Rows keys();
Rows scans();
Rows expiry();
Rows sorting();
Rows migration();
Rows transactions();
Rows connection();
Rows clients();
Rows client_controls();
Rows tracking();
Rows pubsub();
Rows scripts();
Rows administration();
Rows test_clock();
Rows configuration();
Rows users();
Rows information();
Rows latency();
Rows memory();
Rows hotkeys();
Rows introspection();
Rows persistence();
Rows dumps();
Rows replication();
Rows failover();
Rows cluster_descriptions();
Rows cluster_routing();
Rows slot_moves();

// Lists the subcommands of the container that it is called under.
void help(Call& call);

// In the manual's order.
inline std::vector<CommandFamily> all() {
  constexpr CommandGroup kSet{"set", "@set"};
  constexpr CommandGroup kSortedSet{"sorted-set", "@sortedset"};
  constexpr CommandGroup kHash{"hash", "@hash"};
  constexpr CommandGroup kString{"string", "@string"};
  constexpr CommandGroup kBitmap{"bitmap", "@bitmap"};
  constexpr CommandGroup kGeneric{"generic", "@keyspace"};
  constexpr CommandGroup kConnection{"connection", "@connection"};
  constexpr CommandGroup kServer{"server", ""};
  constexpr CommandGroup kCluster{"cluster", ""};
  return {
      {kSet, sets()},
      {kSet, set_draws()},
      {kSet, set_algebra()},
      {kSet, set_queries()},
      {kSet, set_scans()},
      {kSet, set_roaring()},
      {kSet, member_expiry()},
      {kSortedSet, sorted_sets()},
      {kSortedSet, sorted_set_ranges()},
      {kSortedSet, sorted_set_removals()},
      {kSortedSet, sorted_set_algebra()},
      {kHash, hashes()},
      {kHash, field_expiry()},
      {{"hyperloglog", "@hyperloglog"}, hyperloglog()},
      {kString, strings()},
      {kString, counters()},
      {kString, comparing()},
      {kBitmap, bitmaps()},
      {kBitmap, bitfields()},
      {kGeneric, keys()},
      {kGeneric, scans()},
      {kGeneric, expiry()},
      {kGeneric, sorting()},
      {kGeneric, migration()},
      {{"transactions", "@transaction"}, transactions()},
      {kConnection, connection()},
      {kConnection, clients()},
      {kConnection, client_controls()},
      {kConnection, tracking()},
      {{"pubsub", "@pubsub"}, pubsub()},
      {{"scripting", "@scripting"}, scripts()},
      {kServer, administration()},
      {kServer, test_clock()},
      {kServer, configuration()},
      {kServer, users()},
      {kServer, information()},
      {kServer, latency()},
      {kServer, memory()},
      {kServer, hotkeys()},
      {kServer, introspection()},
      {kServer, persistence()},
      {kServer, dumps()},
      {kServer, replication()},
      {kServer, failover()},
      {kCluster, cluster_descriptions()},
      {kCluster, slot_moves()},
      {kCluster, cluster_routing()},
  };
}

}  // namespace venn::families
