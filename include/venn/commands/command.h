#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "venn/commands/job.h"
#include "venn/core/text.h"

namespace venn {

struct Call;

enum CommandFlag : uint16_t {
  kRead = 1U << 0,
  kWrite = 1U << 1,
  kGrows = 1U << 2,  // refused when memory is full
  kFast = 1U << 3,
  kAdmin = 1U << 4,  // not shown to MONITOR
  kNoAuth = 1U << 5,
  kStale = 1U << 6,         // allowed on a replica that refuses to serve stale data
  kSubscribed = 1U << 7,    // allowed in RESP2's subscribed state
  kNoMulti = 1U << 8,       // refused inside a transaction
  kUnqueued = 1U << 9,      // runs at once inside a transaction
  kAllKeys = 1U << 10,      // may change any key
  kMemberAt2 = 1U << 11,    // argument 2 is a member of the set at argument 1
  kHealthCheck = 1U << 12,  // fails with the disk, so that Sentinel fails over
};

// Which arguments are keys: a range, then perhaps a counted list.
struct KeyPositions {
  int first = 0;
  int last = 0;  // negative counts from the end
  int step = 0;
  int count_at = 0;     // the argument that counts the keys after it
  int destination = 0;  // the one key that a write changes, if it only reads the others

  // Empty if a count does not fit the request.
  std::vector<std::string_view> all(Texts request) const;
};

inline constexpr KeyPositions kNoKeys{};
inline constexpr KeyPositions kOneKey{1, 1, 1};
inline constexpr KeyPositions kTwoKeys{1, 2, 1};
inline constexpr KeyPositions kEveryKey{1, -1, 1};
inline constexpr KeyPositions kKeyAfterSubcommand{2, 2, 1};
inline constexpr KeyPositions kDestinationAndKeys{1, -1, 1, 0, 1};

// A plain function, or a coroutine for work that may be heavy. A container has neither.
struct Handler {
  constexpr Handler() = default;
  constexpr Handler(void (*function)(Call&)) : run(function) {}
  constexpr Handler(Job (*coroutine)(Call&)) : start(coroutine) {}

  void (*run)(Call&) = nullptr;
  Job (*start)(Call&) = nullptr;
};

// One row of the table that dispatch, COMMAND, HELP, the manual and the fuzzer all read.
struct CommandRow {
  std::string_view name;  // "config|get" for a subcommand
  int arity;              // the words of a request; negative is a minimum
  unsigned flags;
  KeyPositions keys;
  Handler handler;
  // [optional], (grouped), this|that, repeated..., and TOKENS in capitals.
  std::string_view syntax;
  std::string_view summary;
};

struct CommandStats {
  uint64_t calls = 0;
  int64_t nanoseconds = 0;
  uint64_t rejected = 0;
  uint64_t failed = 0;
};

struct Command : CommandRow {
  bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  bool accepts(size_t words) const {
    return arity < 0 ? words >= static_cast<size_t>(-arity) : words == static_cast<size_t>(arity);
  }
  // The name without its container's.
  std::string_view own_name() const { return name.substr(name.find('|') + 1); }

  std::vector<std::string_view> keys_written(Texts request) const;
  std::vector<std::string_view> keys_read(Texts request) const;

  std::string_view group;
  const Command* container = nullptr;
  std::vector<Command*> subcommands;
  CommandStats stats;
};

}  // namespace venn
