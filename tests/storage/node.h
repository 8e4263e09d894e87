#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/fake_background.h"
#include "support/fake_file_system.h"
#include "support/members.h"
#include "support/world.h"
#include "venn/resp/request_parser.h"
#include "venn/storage/persistence.h"

namespace venn::test {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

using Image = FakeFileSystem::Image;
using Words = std::vector<std::string>;
// Each key, as "database/name", with its members, or "=" and its string; then "@" and any deadline.
using Contents = std::map<std::string, std::set<std::string>>;

inline constexpr const char* kLog = "appendonly.aof";
inline constexpr const char* kDump = "dump.rdb";

inline Config with_log(SyncPolicy policy = SyncPolicy::kAlways) {
  Config config;
  config.appendonly = true;
  config.appendfsync = policy;
  return config;
}

inline std::set<std::string> contents_of(const Value& value) {
  if (value.is_string()) return {"=" + std::string(value.payload())};
  std::set<std::string> members;
  SetView(&value).for_each([&](std::string_view member) {
    members.insert(std::string(member) + (value.is_set() ? "" : describe_member(value, member)));
  });
  return members;
}

// The text of the StorageError that `action` throws.
template <typename Action>
std::string error_of(Action&& action) {
  try {
    action();
  } catch (const StorageError& error) {
    return error.what();
  }
  return "no error";
}

// A server's storage on a fake disk, with just enough commands to have effects. APPEND shows up
// an effect that is replayed twice.
class Node {
 public:
  explicit Node(Config settings = {}, const Image& image = {})
      : config(std::move(settings)), disk(image) {}

  Node& load() {
    persistence.load([this](Texts command) { apply(command); });
    return *this;
  }

  // Applies and logs the commands as one unit, and flushes. True if that may be acknowledged.
  bool run(const std::vector<Words>& commands, size_t database = 0) {
    std::string effects;
    database_ = database;
    for (const Words& command : commands) {
      const std::vector<std::string_view> words(command.begin(), command.end());
      apply(words);
      encode_request(effects, words);
    }
    if (persistence.is_logging()) persistence.append(database, effects);
    return persistence.flush();
  }
  bool add(const std::string& key, const std::string& member, size_t database = 0) {
    return run({Words{"SADD", key, member}}, database);
  }

  void pass(int64_t milliseconds) {
    world.clock.advance_milliseconds(milliseconds);
    persistence.tick();
  }
  // What a replica would receive.
  std::unique_ptr<File> exported(SnapshotFormat format = SnapshotFormat::kVenn) {
    const StreamPosition position{std::string(StreamPosition::kIdLength, 'a'), 7, 3};
    const auto output = persistence.start_export({format, position}, false, [](const auto&) {});
    std::unique_ptr<File> file = persistence.make_scratch_file();
    std::array<char, 4096> part;
    while (const auto count = output->read(part)) file->append({part.data(), *count});
    pass(1);
    return file;
  }

  void set_appendonly(bool on) {
    config.appendonly = on;
    persistence.apply_config();
  }

  Contents contents() const {
    Contents contents;
    for (const Database& database : keyspace) {
      database.keys().scan(0, SIZE_MAX, [&](const Value& value) {
        auto& entry = contents[std::to_string(database.index()) + "/" + std::string(value.label())];
        entry = contents_of(value);
        if (const Deadline at = database.deadline(value)) entry.insert("@" + std::to_string(*at));
      });
    }
    return contents;
  }

  // What a server with the same settings finds after this one is killed, or loses power.
  Contents after_restart(
      FakeFileSystem::Survives survives = FakeFileSystem::Survives::kEverything) const {
    return Node(config, disk.image(survives)).load().contents();
  }

  World world;
  Config config;
  FakeFileSystem disk;
  FakeBackground background;
  Keyspace keyspace{world.environment(), config.set_limits, static_cast<size_t>(config.databases)};
  Persistence persistence{config, keyspace, disk, background, world.log};

 private:
  void apply(Texts command) {
    const Moment moment{world.clock.unix_milliseconds(), Overdue::kKeep};
    DatabaseHandle database(keyspace[database_], moment);
    if (command[0] == "SELECT") {
      database_ = std::stoul(std::string(command[1]));
    } else if (command[0] == "SADD") {
      database.add_members(command[1], command.subspan(2));
    } else if (command[0] == "APPEND") {
      const std::string text = std::string(database.read_string(command[1]).value_or(""));
      database.put(Value::make(command[1], Encoding::kString, text + std::string(command[2])));
    } else if (command[0] == "PEXPIREAT") {
      database.set_deadline(command[1], parse_integer(command[2]));
    } else {
      throw std::runtime_error("unknown command " + std::string(command[0]));
    }
  }

  size_t database_ = 0;
};

inline std::string load_error(const Config& config, const Image& image) {
  return error_of([&] { Node(config, image).load(); });
}

}  // namespace venn::test
