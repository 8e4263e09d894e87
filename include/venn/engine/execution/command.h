#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "venn/core/text.h"
#include "venn/db/lock_table.h"
#include "venn/engine/execution/categories.h"
#include "venn/engine/execution/key_use.h"
#include "venn/engine/execution/latency_histogram.h"
#include "venn/engine/slices/job.h"

namespace venn {

struct Call;

enum CommandFlag : uint32_t {
  // What it does to data.
  kRead = 1U << 0,
  kWrite = 1U << 1,
  kGrows = 1U << 2,           // refused when memory is full
  kCaches = 1U << 3,          // a read that may store its answer in its key
  kAlsoReads = 1U << 30,      // a write without a destination whose lookups are hits and misses
  kSeesAllKeys = 1U << 4,     // besides those that it names
  kChangesAllKeys = 1U << 5,  // likewise
  kKeyPatterns = 1U << 6,     // an argument with a star, after the key, stands for other keys
  kMemberAt2 = 1U << 7,       // argument 2 is a member of the set at argument 1
  kMemberAt3 = 1U << 28,      // or argument 3 is, as a rule
  kAwaitsOthers = 1U << 27,   // a job that waits for another server, or for the disk
  kLocksKeys = 1U << 29,      // a job that is a transaction by itself, and takes no snapshot

  // What it costs.
  kFast = 1U << 8,
  kBrief = 1U << 9,  // a short request always takes little time

  // Where it may run.
  kAdmin = 1U << 10,  // not shown to MONITOR
  kNoAuth = 1U << 11,
  kStale = 1U << 12,         // allowed on a replica that refuses to serve stale data
  kWhileLoading = 1U << 13,  // need not wait for the data
  kHealthCheck = 1U << 14,   // fails with the disk and during a load, so that probes notice
  kSubscribed = 1U << 15,    // allowed in RESP2's subscribed state
  kNoScript = 1U << 16,
  kNoMulti = 1U << 17,    // refused inside a transaction
  kUnqueued = 1U << 18,   // runs at once inside a transaction
  kRunsQueue = 1U << 19,  // stands for the commands of the caller's transaction

  // Which arguments name channels.
  kChannelAt1 = 1U << 20,
  kEveryChannel = 1U << 21,
  kChannelPatterns = 1U << 22,
  kLeavesChannels = 1U << 31,  // which takes no right to them

  kUnlisted = 1U << 23,  // no real command, so it is neither described nor counted

  kRunsScript = 1U << 24,  // whose commands are checked one by one
  kWhileBusy = 1U << 25,   // allowed during a slow script
  kAnnounces = 1U << 26,   // changes no data, but is passed on to replicas
};

// What a job sees and whom it keeps waiting: see JobRunner.
enum class JobKind : uint8_t { kRead, kWrite, kTransaction, kExternal };

// How a command finds its node in Cluster mode, if not just by its keys.
enum class Routing : uint8_t {
  kByKeys,
  kByChannels,  // shard channels have slots too
  kImports,     // it needs no ASKING
  kExports,     // it runs here while its slot is moving, whichever keys are left
};

// Which arguments are keys: a range, then perhaps a counted list.
struct KeyPositions {
  int first = 0;
  int last = 0;  // negative counts from the end
  int step = 0;
  int count_at = 0;     // the argument that counts the keys after it
  int destination = 0;  // the one key that a write changes, if it only reads the others
  int counted_step = 1;
  // For a command whose options decide. The range is then only what COMMAND shows.
  Texts (*find)(Texts request) = nullptr;
  // The `key_use` of the first key and of the others. Left at zero, it is the most that the row's
  // flags allow, so a row that says nothing asks for too many rights and never too few.
  unsigned first_use = 0;
  unsigned other_use = 0;
  // For a command whose options can make it do less than that.
  unsigned (*find_use)(Texts request) = nullptr;
  Routing routing = Routing::kByKeys;

  constexpr KeyPositions which_it(unsigned use) const { return which_it(use, use); }
  constexpr KeyPositions which_it(unsigned of_first, unsigned of_others) const {
    KeyPositions positions = *this;
    positions.first_use = of_first;
    positions.other_use = of_others;
    return positions;
  }

  // Empty if a count does not fit the request.
  Keys all(Texts request) const;
  // The same, without an allocation where the keys lie side by side. Others are put in `spare`.
  Texts all(Texts request, Keys& spare) const;
  // The same, one at a time, and never with an allocation.
  template <typename Visit>
  void for_each(Texts request, Visit&& visit) const {
    if (find != nullptr) {
      for (const std::string_view key : find(request)) visit(key);
      return;
    }
    const Texts counted = count_at == 0 ? Texts() : counted_words(request);
    if (count_at != 0 && counted.empty()) return;
    const ptrdiff_t end = last < 0 ? std::ssize(request) + last : last;
    for (ptrdiff_t at = first; first > 0 && at <= end; at += step)
      visit(request[static_cast<size_t>(at)]);
    for (size_t at = 0; at < counted.size(); at += static_cast<size_t>(counted_step))
      visit(counted[at]);
  }
  Texts counted_words(Texts request) const;
};

inline constexpr KeyPositions kNoKeys{};
inline constexpr KeyPositions kOneKey{1, 1, 1};
inline constexpr KeyPositions kTwoKeys{1, 2, 1};
inline constexpr KeyPositions kEveryKey{1, -1, 1};
inline constexpr KeyPositions kKeyAfterSubcommand{2, 2, 1};
inline constexpr KeyPositions kDestinationAndKeys{1, -1, 1, 0, 1};

// How a plain handler's request of very many arguments is run a few at a time, as a transaction.
struct Parts {
  // What makes one reply of the parts' replies.
  enum class Join : uint8_t { kUndivided, kSum, kAny, kArrays, kLast };

  static constexpr size_t kFewestWords = 4096;

  Join join = Join::kUndivided;
  uint8_t repeated = 0;  // the leading arguments, which each part gets
  uint8_t group = 1;     // the arguments of one item
  // Where options make those more. It throws if some part would be refused.
  size_t (*count_repeated)(Texts request) = nullptr;
};

// A plain function, or a coroutine for work that may be heavy. A container has neither.
struct Handler {
  constexpr Handler() = default;
  constexpr Handler(void (*function)(Call&)) : run(function) {}
  constexpr Handler(void (*function)(Call&), Parts in_parts) : run(function), parts(in_parts) {}
  constexpr Handler(Job (*coroutine)(Call&)) : start(coroutine) {}

  void (*run)(Call&) = nullptr;
  Job (*start)(Call&) = nullptr;
  Parts parts;
};

// For the handlers that count what they did with a key's members, or with keys.
inline constexpr Parts kSumOverMembers{Parts::Join::kSum, 1};
inline constexpr Parts kSumOverKeys{Parts::Join::kSum, 0};
inline constexpr Parts kAnswerForEachMember{Parts::Join::kArrays, 1};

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
  // Where its ACL categories are not just those of its flags and group: "+@dangerous -@read".
  std::string_view category_changes = {};
  // Whether a word of the request must be kept from SLOWLOG and MONITOR.
  bool (*is_secret)(Texts request, size_t at) = nullptr;
  // For an administrative command that must wait even inside a transaction, which cannot. This is
  // asked until it is true, before the command or its EXEC begins. It may throw a refusal.
  bool (*prepare)(Call& call) = nullptr;
};

// The heading under which COMMAND DOCS and the manual list a command.
struct CommandGroup {
  std::string_view name;
  std::string_view category;  // the ACL category that its commands share, if any
};

struct CommandStats {
  uint64_t calls = 0;
  int64_t nanoseconds = 0;
  uint64_t rejected = 0;
  uint64_t failed = 0;
  uint64_t calls_when_last_timed = 0;
  LatencyHistogram latency;
};

struct Command : CommandRow {
  bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  bool accepts(size_t words) const {
    return arity < 0 ? words >= static_cast<size_t>(-arity) : words == static_cast<size_t>(arity);
  }
  // Whether it runs as a job, where it may pause.
  bool is_job(Texts request) const {
    return handler.start != nullptr ||
           (request.size() >= Parts::kFewestWords && handler.parts.join != Parts::Join::kUndivided);
  }
  JobKind job_kind() const {
    if (has(kRunsQueue | kLocksKeys) || handler.start == nullptr) return JobKind::kTransaction;
    if (has(kAwaitsOthers)) return JobKind::kExternal;
    return has(kWrite) ? JobKind::kWrite : JobKind::kRead;
  }
  // The name without its container's.
  std::string_view own_name() const { return name.substr(name.find('|') + 1); }
  // Such as "@write".
  std::vector<std::string> category_names() const;
  // The most that it does with its key at this index among its keys.
  unsigned use_of_key(size_t index) const;

  // These take a request that it accepts.
  Keys keys_written(Texts request) const;
  bool counts_lookups() const { return !has(kWrite) || has(kAlsoReads) || keys.destination != 0; }
  Keys keys_read(Texts request) const;
  unsigned use_of_key(size_t index, Texts request) const {
    return keys.find_use != nullptr ? keys.find_use(request) : use_of_key(index);
  }
  // The channels or patterns that it publishes on or subscribes to.
  Texts channels_used(Texts request) const;
  bool sees_all_keys(Texts request) const;
  void add_access(Texts request, KeyAccess& access) const;

  CommandGroup group;
  const Command* container = nullptr;
  std::vector<Command*> subcommands;
  CommandStats stats;
  Categories categories = 0;
  size_t number = 0;  // its place in the table
};

// A request as it was parsed.
struct Request {
  Command* command;  // null if unknown
  Texts words;
  std::string_view bytes = {};  // as received
};

}  // namespace venn
