#include "venn/commands/jobs/roaring.h"

#include "venn/core/roaring/reader.h"
#include "venn/core/roaring/writer.h"
#include "venn/core/set/integer_sets.h"
#include "venn/storage/dump.h"

namespace venn::jobs {
namespace {

// Redis's limit. A megabyte of runs can pass it, and a snapshot has to spell out every member.
constexpr size_t kMaxImported = UINT32_MAX;

constexpr const char* kNotAllIntegers = "ERR the set has a member that is not a 64-bit integer";
constexpr const char* kTooLargeToLog =
    "ERR the set is too large for the log and replicas: its DUMP would pass 'proto-max-bulk-len'";

template <typename Work>
auto with_roaring_errors(const Work& work) {
  try {
    return work();
  } catch (const roaring::Error& error) {
    throw CommandError(std::string("ERR ") + error.what());
  }
}

Job dump_for_the_log(Call& call, const Value& value, std::string& dump) {
  // No integer's record is shorter, and few of 32 bits are longer.
  constexpr size_t kLeastBytes = 2;
  constexpr size_t kUsualBytes = 5;
  const auto most = static_cast<size_t>(call.config.proto_max_bulk_len);
  const size_t size = SetView(&value).size();
  if (size * kLeastBytes > most) throw CommandError(kTooLargeToLog);
  const size_t expected = std::min((size * kUsualBytes) + 64, most);
  call.check_room_for(4 * expected);  // with its copies on the way there
  dump.reserve(expected);
  Dumper dumper(value, [&](std::string_view bytes) { dump += bytes; });
  while (dumper.step() && dump.size() <= most) co_await call.pause();
  if (dump.size() > most) throw CommandError(kTooLargeToLog);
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

  // Logging may begin during any pause, but not after the last.
  std::string dump;
  co_await call.last_step();
  if (call.is_logged() && size != 0) {
    // NOLINTNEXTLINE(misc-const-correctness): awaiting it runs it
    Job dumping = dump_for_the_log(call, *set.value, dump);
    co_await dumping;
    co_await call.last_step();
  }
  if (size != 0) {
    call.log_as({"RESTORE", key, "0", dump, "REPLACE"});
    call.db.put(std::move(set.value));
  } else if (call.db.erase(key)) {
    call.log_as({"DEL", key});
  }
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
