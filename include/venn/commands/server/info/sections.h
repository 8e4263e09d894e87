#pragma once

#include <iterator>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "venn/commands/instance.h"

// The sections of INFO, under Redis's field names and in its order: tools parse them.
namespace venn::info {

class Fields {
 public:
  explicit Fields(std::string& text) : text_(text) {}

  // A path or a host name must not start a field of its own.
  void add(std::string_view name, std::string_view value) {
    text_.append(name).push_back(':');
    for (const char c : value) text_.push_back(c == '\r' || c == '\n' ? ' ' : c);
    text_.append("\r\n");
  }
  void add(std::string_view name, std::integral auto number) {
    add(name, Decimal(static_cast<int64_t>(number)).text());
  }

 private:
  std::string& text_;
};

void server(Fields& out, const Config& config, const Identity& identity, const SliceTimer& timer,
            const Keyspace& data);
void clients(Fields& out, const Config& config, const Clients& all, const Tracker& tracker,
             const Scheduler& scheduler);
void memory(Fields out, const Call& call);
void persistence(Fields& out, const Persistence& stored, const Availability& availability,
                 const Keyspace& data);
void stats(Fields& out, const ServerStats& server, const Keyspace& data, const Replicas& replicas,
           const Channels& channels, const Tracker& tracker, const scripting::ScriptRunner& runner,
           const Persistence& stored);
void replication(Fields& out, const Config& config, const Replication& state,
                 const Persistence& stored, const Failover& failover, const SliceTimer& timer);
void cpu(Fields& out);
void commandstats(Fields& out, const CommandTable& commands);
void errorstats(Fields& out, const ServerStats& stats);
void latencystats(Fields& out, const CommandTable& commands, const Config& config);
void cluster(Fields& out, const Config& config);
void sets(Fields& out, const Keyspace& data);
void keyspace(Fields& out, const Keyspace& data);
void keysizes(Fields& out, const Keyspace& data);
void hotkeys(Fields& out, const HotKeys& hot_keys);

}  // namespace venn::info
