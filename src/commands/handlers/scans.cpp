#include <charconv>

#include "venn/commands/call.h"
#include "venn/commands/families.h"
#include "venn/commands/value_names.h"
#include "venn/core/glob.h"

namespace venn::families {
namespace {

uint64_t take_cursor(Arguments& args) {
  std::string_view text = args.next();
  if (text.starts_with('+')) text.remove_prefix(1);
  uint64_t cursor = 0;
  const auto [end, error] = std::from_chars(text.data(), end_of(text), cursor);
  if (error != std::errc() || end != end_of(text)) throw CommandError("ERR invalid cursor");
  return cursor;
}

struct ScanOptions {
  void take(Arguments& args, bool allows_type) {
    while (!args.empty()) {
      if (args.accept("novalues"))
        throw CommandError("ERR NOVALUES option can only be used in HSCAN");
      if (args.accept("count")) {
        const int64_t number = args.integer();
        if (number < 1) throw CommandError(errors::kSyntax);
        count = static_cast<size_t>(number);
      } else if (allows_type && args.accept("type")) {
        type = args.next();
      } else {
        args.expect("match");
        pattern = args.next();
      }
    }
  }

  bool matches(std::string_view text) const {
    return pattern == "*" || glob_matches(pattern, text);
  }

  size_t count = 10;
  std::string_view pattern = "*";
  std::optional<std::string_view> type;
};

// Writes the matches as they are found, and afterwards what goes before them.
class Matches {
 public:
  Matches(Reply& reply, const ScanOptions& options)
      : reply_(reply), options_(options), start_(reply.position()) {}

  void offer(std::string_view text) {
    if (!options_.matches(text)) return;
    reply_.bulk(text);
    ++count_;
  }

  void finish() { reply_.array_at(start_, count_); }
  void finish_with_cursor(uint64_t cursor) {
    const std::string digits = std::to_string(cursor);
    reply_.insert_at(start_, "*2\r\n$" + std::to_string(digits.size()) + "\r\n" + digits + "\r\n*" +
                                 std::to_string(count_) + "\r\n");
  }

 private:
  Reply& reply_;
  const ScanOptions& options_;
  uint64_t start_;
  size_t count_ = 0;
};

uint64_t scan_keys(const Database& db, uint64_t cursor, const ScanOptions& options,
                   Matches& matches) {
  return db.keys().scan(cursor, options.count, [&](const Value& value) {
    if (!db.is_expired(value) && (!options.type || is_word(*options.type, type_name(value))))
      matches.offer(value.label());
  });
}

void scan(Call& call) {
  const uint64_t cursor = take_cursor(call.args);
  ScanOptions options;
  options.take(call.args, true);
  Matches matches(call.reply, options);
  matches.finish_with_cursor(scan_keys(call.db, cursor, options, matches));
}

void list_keys(Call& call) {
  const ScanOptions options{SIZE_MAX, call.args.next(), {}};
  Matches matches(call.reply, options);
  scan_keys(call.db, 0, options, matches);
  matches.finish();
}

void sscan(Call& call) {
  const auto key = call.args.next();
  const uint64_t cursor = take_cursor(call.args);
  const SetView set = call.db.read_set(key);
  ScanOptions options;
  if (!set.empty()) options.take(call.args, false);
  Matches matches(call.reply, options);
  matches.finish_with_cursor(set.scan(cursor, options.count, [&](Member member) {
    member.with_text([&](std::string_view text) { matches.offer(text); });
  }));
}

Job randomkey(Call& call) {
  // A replica cannot delete the expired keys that it picks, so it has to give up at some point.
  constexpr size_t kTriesOnReplica = 100;
  for (size_t tries = 1; call.db.size() > 0; ++tries) {
    const std::string key(call.db.keys().pick(call.random()).label());
    if (call.db.peek(key) != nullptr ||
        (call.shared.overdue == Overdue::kHide && tries >= kTriesOnReplica)) {
      call.reply.bulk(key);
      co_return;
    }
    co_await call.pause();
  }
  call.reply.null();
}

}  // namespace

Rows scans() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"scan", -2, kRead, kNoKeys, scan, "cursor [MATCH pattern] [COUNT count] [TYPE type]",
       "Walks through the keys."},
      {"keys", 2, kRead, kNoKeys, list_keys, "pattern", "Lists the keys that match a pattern."},
      {"randomkey", 1, kRead, kNoKeys, randomkey, "", "Returns a key drawn uniformly."},
  });
  return kRows;
}

Rows set_scans() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sscan", -3, kRead, kOneKey, sscan, "key cursor [MATCH pattern] [COUNT count]",
       "Walks through a set's members."},
  });
  return kRows;
}

}  // namespace venn::families
