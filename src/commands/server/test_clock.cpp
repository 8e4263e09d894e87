#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

void clock_advance(Call& call, SliceTimer& timer) {
  // Time is kept in nanoseconds, of which 63 bits last until 2262.
  constexpr int64_t kYear2200 = 7'258'118'400'000;
  if (!call.config.enable_test_clock)
    throw CommandError("ERR CLOCK ADVANCE needs a server started with enable-test-clock yes");
  const int64_t milliseconds =
      call.args.integer_in(0, INT64_MAX, "ERR milliseconds must be an integer, and not negative");
  if (milliseconds > kYear2200 - call.now())
    throw CommandError("ERR the clock cannot be advanced past the start of the year 2200");
  timer.advance_unix_time(milliseconds);
  call.reply.ok();
}

}  // namespace

Rows test_clock() {
  // A transaction and a script each see one instant.
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"clock", -2, 0, kNoKeys, {}, "", "Controls time in a test. Venn's own."},
      {"clock|advance", 3, kAdmin | kNoMulti | kNoScript | kStale, kNoKeys,
       with_parts<clock_advance>, "milliseconds",
       "Moves the server's time on, if enable-test-clock allows. Venn's own."},
  });
  return kRows;
}

}  // namespace venn::families
