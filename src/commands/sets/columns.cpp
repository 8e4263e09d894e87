#include "venn/commands/sets/columns.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "venn/commands/jobs/scanning.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/commands/keys/scan_arguments.h"
#include "venn/core/floats.h"

namespace venn {
namespace {

jobs::WriteCell cell_writer(Reply& reply, const Value* value) {
  return [&reply, value](std::string_view member) {
    value->type() == ValueType::kHash
        ? reply.bulk_or_null(HashView(value).find(member))
        : reply.real(SortedSetView(value).score_of(member).value_or(0));
  };
}

// A score is a text here in both protocols. As in Redis, a skiplist's has 17 significant digits.
template <typename Visit>
uint64_t scan_cells(const Value* value, uint64_t cursor, size_t count, const Visit& visit) {
  if (value == nullptr || value->type() == ValueType::kHash)
    return HashView(value).scan(cursor, count, visit);
  return SortedSetView(value).scan(cursor, count, [&](std::string_view member, double score) {
    std::array<char, 32> digits;
    visit(member,
          value->has_pieces()
              ? std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), score,
                                                              std::chars_format::general, 17)
                                                    .ptr)
              : DoubleText(score).text());
  });
}

}  // namespace

Job draw_with_column(Call& call, ValueType type) {
  const auto key = call.args.next();
  if (call.args.empty()) return jobs::reply_with_draw(call, SetView(call.db.read(key, type)));
  const int64_t count = jobs::take_draw_count(call.args);
  const bool with_cells = call.args.accept(type == ValueType::kHash ? "withvalues" : "withscores");
  call.args.expect_end();
  if (with_cells && std::abs(count) > INT64_MAX / 2)
    throw CommandError("ERR value is out of range");
  const Value* value = call.db.read(key, type);
  return jobs::reply_with_draws(call, SetView(value), count,
                                with_cells ? cell_writer(call.reply, value) : nullptr);
}

Job scan_with_column(Call& call, ValueType type) {
  constexpr size_t kCellsPerPause = 128;
  const auto key = call.args.next();
  uint64_t cursor = take_scan_cursor(call.args);
  const Value* value = call.db.read(key, type);
  MemberScanOptions options;
  if (value != nullptr) options.take(call.args, type == ValueType::kHash);
  size_t written = 0;
  const auto offer = [&](std::string_view member, std::string_view cell) {
    if (!jobs::matches(options.pattern, member)) return;
    options.omits_values ? call.reply.bulk(member) : call.reply.field(member, cell);
    written += options.omits_values ? 1U : 2U;
  };
  for (size_t left = options.count;; left -= kCellsPerPause) {
    cursor = scan_cells(value, cursor, std::min(left, kCellsPerPause), offer);
    if (cursor == 0 || left <= kCellsPerPause) break;
    co_await call.pause();
  }
  jobs::finish_scan(call, cursor, written);
}

}  // namespace venn
