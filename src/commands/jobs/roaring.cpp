#include "venn/commands/jobs/roaring.h"

#include "venn/commands/jobs/result_listing.h"
#include "venn/core/roaring/reader.h"
#include "venn/core/roaring/writer.h"
#include "venn/core/set/integer_sets.h"

namespace venn::jobs {
namespace {

// Redis's limit, which a megabyte of runs can pass.
constexpr size_t kMaxImported = UINT32_MAX;

constexpr const char* kNotAllIntegers = "ERR the set has a member that is not a 64-bit integer";

template <typename Work>
auto with_roaring_errors(const Work& work) {
  try {
    return work();
  } catch (const roaring::Error& error) {
    throw CommandError(std::string("ERR ") + error.what());
  }
}

}  // namespace

Job import_roaring(Call& call, std::string_view key, std::string_view payload, roaring::Width width,
                   size_t room) {
  Draft<> set(call.shared.reclaimer, make_integer_set(key, call.shared.sets));
  roaring::Reader reader(payload, width, integers_in(*set.value));
  for (bool has_more = true; has_more;) {
    has_more = with_roaring_errors([&] { return reader.step(); });
    if (set.view().size() > kMaxImported)
      throw CommandError("ERR the payload has more than 4294967295 members");
    if (set.value->memory_usage() > room)
      throw CommandError("OOM the payload's set would not fit under 'maxmemory'.");
    if (has_more) co_await call.pause();
  }
  Set(set.value, call.shared.sets).compact();
  const size_t size = set.view().size();

  ResultListing listing(call, key);
  Job listed = listing.list(set.view());  // NOLINT(misc-const-correctness): it is awaited
  co_await listed;
  co_await call.last_step();
  if (size != 0 || call.db.peek(key) != nullptr) listing.log(call.request);
  call.db.put(std::move(set.value));
  call.reply.integer(size);
}

Job export_roaring(Call& call, SetView set, roaring::Width width) {
  auto integers = integers_of(set, call.shared.sets);
  if (!integers) throw CommandError(kNotAllIntegers);
  roaring::Writer writer =
      with_roaring_errors([&] { return roaring::Writer(std::move(*integers), width); });
  while (writer.step()) co_await call.pause();
  for (auto& pieces = writer.pieces(); !pieces.empty(); pieces.pop_front()) {
    call.reply.bulk_part(pieces.front());
    if (pieces.size() > 1) co_await call.pause();
  }
  call.reply.bulk_at(call.reply_start);
}

}  // namespace venn::jobs
