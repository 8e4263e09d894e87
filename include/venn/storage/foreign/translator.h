#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "venn/storage/foreign/write_options.h"
#include "venn/storage/foreign/write_table.h"
#include "venn/storage/persistence.h"

namespace venn {

// What to do with a write.
struct Translation {
  enum class Action : uint8_t { kRun, kReplace, kHalt };
  using Command = std::vector<std::string>;

  Action action = Action::kRun;
  // To run as one unit in its place: perhaps none. They end in the database where they start.
  std::vector<Command> commands = {};
  std::string cause = {};  // of a halt
};

// Says what a write from a primary, or in a log, means for Venn's types. The writer may hold
// keys of other types, which Venn has skipped: a key that a write needs, and that is missing here,
// is one of those.
class Translator {
 public:
  Translator(const Config& config, Keyspace& keyspace, Persistence& persistence, Log& log)
      : config_(config),
        keyspace_(keyspace),
        persistence_(persistence),
        skipped_(persistence.skipped_keys()),
        log_(log) {}

  // Called for each write, just before it runs, while overdue keys are kept. Asking again about
  // the same write is harmless only if it was to run as it is.
  Translation translate(size_t database, Texts request);

  // What its name alone tells of a write's translation.
  static bool may_replace(Texts request);
  static bool never_runs(Texts request);

  // The cause of the halt that must follow when a write that was to run fails.
  static std::string describe_failure(Texts request, std::string_view error);

 private:
  struct Key {
    size_t database;
    std::string_view name;
  };

  void follow_plain_write(Meaning meaning, size_t database, Texts request);
  Translation set_one(size_t database, Texts request);
  Translation set_many(size_t database, Texts request);
  Translation set_pairs(size_t database, Texts request, Texts pairs, const SetOptionWords& options);
  Translation expire(size_t database, Texts request);
  Translation transfer(Meaning meaning, size_t database, Texts request);
  Translation restore(Meaning meaning, size_t database, Texts request);
  Translation skip(Meaning meaning, size_t database, Texts request);

  int64_t now() const { return keyspace_.shared().environment.clock.unix_milliseconds(); }
  bool holds(const Key& key) { return keyspace_[key.database].find(key.name) != nullptr; }
  bool is_skipped(const Key& key) { return skipped_.any() && !holds(key); }
  std::optional<size_t> database_numbered(std::optional<int64_t> number) const;
  void forget_expiry(const Key& key) { skipped_.set(key.database, key.name, {}); }
  void doubt_expiry(const Key& key);
  void note_expiry(const Key& key, std::optional<int64_t> deadline);
  Translation delete_if_held(size_t database, const Key& key);
  void warn_once(std::string_view name);

  const Config& config_;
  Keyspace& keyspace_;
  Persistence& persistence_;
  SkippedKeys& skipped_;
  Log& log_;
  std::set<std::string> warned_of_;
};

}  // namespace venn
