#include <ranges>

#include "venn/commands/families.h"
#include "venn/commands/strings/comparison.h"
#include "venn/core/subsequence.h"
#include "venn/engine/execution/call.h"

namespace venn::families {
namespace {

void digest(Call& call) {
  const auto text = call.db.read_string(call.args.next());
  text ? call.reply.bulk(digest_of(*text)) : call.reply.null();
}

bool meets_condition(const Value& value, Arguments& args) {
  if (!value.is_string())
    throw CommandError("ERR Key should be of string type if conditions are specified");
  const auto comparison = Comparison::accept(args);
  if (!comparison) throw CommandError("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
  return comparison->holds_for(value.payload());
}

void delex(Call& call) {
  const auto key = call.args.next();
  if (!call.args.empty() && call.args.size() != 2)
    throw CommandError(errors::wrong_arity(call.command.name));
  const Value* value = call.args.empty() ? call.db.peek(key) : call.db.inspect(key);
  const bool deletes =
      value != nullptr && (call.args.empty() || meets_condition(*value, call.args));
  if (deletes) {
    call.log_as({"DEL", key});
    call.db.erase(key);
  }
  call.reply.integer(deletes);
}

struct LcsOptions {
  explicit LcsOptions(Arguments& args) {
    while (!args.empty()) {
      if (args.accept("len")) {
        gives_length = true;
      } else if (args.accept("idx")) {
        gives_runs = true;
      } else if (args.accept("withmatchlen")) {
        gives_run_sizes = true;
      } else {
        args.expect("minmatchlen");
        shortest_run = args.integer();
      }
    }
    if (gives_length && gives_runs)
      throw CommandError("ERR If you want both the length and indexes, please just use IDX.");
  }

  bool gives_length = false;
  bool gives_runs = false;
  bool gives_run_sizes = false;
  int64_t shortest_run = 0;
};

std::string_view read_compared(Call& call) {
  const Value* value = call.db.read(call.args.next());
  if (value == nullptr) return "";
  if (!value->is_string()) throw CommandError("ERR The specified keys must contain string values");
  return value->payload();
}

void write_runs(Reply& reply, std::vector<CommonRun> runs, const LcsOptions& options) {
  std::erase_if(
      runs, [&](const CommonRun& run) { return std::cmp_less(run.size, options.shortest_run); });
  reply.array(runs.size());
  for (const CommonRun& run : runs) {
    reply.array(options.gives_run_sizes ? 3 : 2);
    for (const size_t start : {run.in_first, run.in_second}) {
      reply.array(2);
      reply.integer(start);
      reply.integer(start + run.size - 1);
    }
    if (options.gives_run_sizes) reply.integer(run.size);
  }
}

void lcs(Call& call) {
  const std::string_view first = read_compared(call);
  const std::string_view second = read_compared(call);
  const LcsOptions options(call.args);
  // Redis's limit, for its table of four bytes a pair. Here it bounds the time.
  const auto most_pairs = static_cast<size_t>(call.config.proto_max_bulk_len) / 4;
  if (first.size() + 1 > most_pairs / (second.size() + 1))
    throw CommandError(
        "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");

  const std::vector<CommonRun> runs = longest_common_subsequence(first, second);
  std::string common;
  for (const CommonRun& run : std::views::reverse(runs))
    common += first.substr(run.in_first, run.size);
  if (options.gives_runs) {
    call.reply.map(2);
    call.reply.bulk("matches");
    write_runs(call.reply, runs, options);
    call.reply.field("len", std::ssize(common));
  } else {
    options.gives_length ? call.reply.integer(common.size()) : call.reply.bulk(common);
  }
}

unsigned key_use_of_delex(Texts request) {
  return request.size() == 2 ? key_use::kErases : key_use::kTrims;
}

}  // namespace

Rows comparing() {
  using namespace key_use;
  constexpr KeyPositions kDelexKey{
      .first = 1, .last = 1, .step = 1, .first_use = kTrims, .find_use = key_use_of_delex};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"digest", 2, kRead | kFast, kOneKey, digest, "key", "Gives a string's XXH3 hash."},
      {"delex", -2, kWrite | kFast | kAlsoReads, kDelexKey, delex,
       "key [IFEQ value | IFNE value | IFDEQ digest | IFDNE digest]",
       "Deletes a key if its string meets a condition."},
      {"lcs", -3, kRead, kTwoKeys, lcs, "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
       "Finds the longest common subsequence of two strings."},
  });
  return kRows;
}

}  // namespace venn::families
