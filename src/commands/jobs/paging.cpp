#include "venn/commands/jobs/paging.h"

#include "venn/core/algebra/evaluation.h"
#include "venn/core/set/sorter.h"

namespace venn::jobs {
namespace {

// Each of these writes one half of a page, and takes what it passed over and wrote off the
// page's offset and limit.

// Sets keep their integers in order, so this reads only around the page.
Job write_integers(Call& call, Expression expression, Page& page) {
  const auto after = page.after ? parse_integer(*page.after) : std::nullopt;
  const auto route = Route::of_integers(page.descends, after);
  if (!route) co_return;
  const size_t wanted = page.offset + std::min(page.limit, SIZE_MAX - page.offset);
  const auto write = [&](std::string_view member) {
    if (page.offset != 0) {
      --page.offset;
      return;
    }
    call.reply.bulk(member);
    --page.limit;
  };
  VisitingSink sink(wanted, write, *route);
  Evaluation evaluation(std::move(expression), call.shared.sets.dictionary, sink);
  while (evaluation.step()) co_await call.pause();
}

// Strings lie in the order of their numbers, so this reads them all, and keeps the best page so
// far.
Job write_strings(Call& call, Expression expression, Page& page) {
  Sorter sorter({page.descends, page.offset, page.limit});
  const auto offer = [&](std::string_view member) {
    const bool is_beyond =
        !page.after || (page.descends ? member < *page.after : member > *page.after);
    if (!is_beyond) return;
    sorter.add({0, {}, member});
    page.offset -= page.offset != 0 ? 1 : 0;
  };
  VisitingSink sink(SIZE_MAX, offer, Route::of_strings());
  Evaluation evaluation(std::move(expression), call.shared.sets.dictionary, sink);
  while (evaluation.step()) co_await call.pause();
  while (sorter.step()) co_await call.pause();
  page.limit -= sorter.size();
  for (size_t left = sorter.size(); left > 0; --left) {
    call.reply.bulk(sorter.next());
    co_await call.pause_after_member();
  }
}

}  // namespace

Job reply_with_page(Call& call, Expression expression, Page page) {
  const size_t limit = page.limit;
  const auto write_first = page.descends ? write_strings : write_integers;
  const auto write_second = page.descends ? write_integers : write_strings;
  const bool begins_in_second =
      page.after && parse_integer(*page.after).has_value() == page.descends;
  // NOLINTBEGIN(misc-const-correctness): awaiting a job changes it
  if (!begins_in_second) {
    Job first = write_first(call, expression, page);
    co_await first;
    page.after.reset();
  }
  if (page.limit != 0) {
    Job second = write_second(call, std::move(expression), page);
    co_await second;
  }
  // NOLINTEND(misc-const-correctness)
  call.reply.array_at(call.reply_start, limit - page.limit);
}

}  // namespace venn::jobs
