#include "venn/commands/jobs/dumping.h"

#include "venn/storage/dump.h"
#include "venn/storage/storage_error.h"

namespace venn::jobs {
namespace {

// What a dropped job has built so far is freed in slices too.
struct DraftRestorer {
  ~DraftRestorer() {
    if (Value::Ptr partial = restorer.finish()) reclaimer.discard(std::move(partial));
  }

  bool step() {
    try {
      return restorer.step();
    } catch (const StorageError& error) {
      throw CommandError(std::string("ERR ") + error.what());
    }
  }

  Restorer restorer;
  Reclaimer& reclaimer;
};

}  // namespace

Job reply_with_dump(Call& call, const Value& value) {
  const auto write = [&](std::string_view bytes) { call.reply.bulk_part(bytes); };
  Dumper dumper(value, write);
  while (dumper.step()) co_await call.pause();
  call.reply.bulk_at(call.reply_start);
}

Job restore(Call& call, std::string_view key, std::string_view payload,
            std::function<void(Value::Ptr&, std::string_view portable)> commit) {
  DraftRestorer source{Restorer(key, payload, call.shared.sets), call.shared.reclaimer};
  while (source.step()) co_await call.pause();
  Draft restored(call.shared.reclaimer, source.restorer.finish());

  std::string rewritten;
  const auto write = [&](std::string_view bytes) { rewritten += bytes; };
  // Logging may begin during any pause, but not after the last.
  for (bool is_portable = is_portable_payload(payload);; is_portable = true) {
    co_await call.last_step();
    if (is_portable || !call.is_logged()) break;
    Dumper dumper(*restored.value, write);
    while (dumper.step()) co_await call.pause();
    payload = rewritten;
  }
  commit(restored.value, payload);
}

}  // namespace venn::jobs
