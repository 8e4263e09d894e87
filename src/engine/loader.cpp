#include "venn/engine/loader.h"

#include "venn/platform/storage_error.h"

namespace venn {
namespace {

// No std::runtime_error, so that nothing takes it for a fault in the file.
struct LoadAbandoned : std::exception {};

}  // namespace

bool Loader::load_stored(const Poll& poll) {
  Caller replayer(Role::kReplay, keyspace_[0]);
  Execution execution;
  std::vector<std::string_view> spare;
  const auto abandon = [this](Execution* left) { dispatcher_.abandon(*left); };
  const std::unique_ptr<Execution, decltype(abandon)> drops_its_job(&execution, abandon);
  const bool is_whole = run(poll, [&](const LoadProgress& on_progress) {
    const auto replay = [&](Texts words) {
      const Request request = commands_.request_from(words, Sender::kServer, spare);
      // A few bytes of log can be seconds of work.
      for (Progress progress = Progress::kYielded; progress != Progress::kDone;) {
        progress = dispatcher_.advance(replayer, execution, request);
        if (timer_.is_slice_over())
          on_progress(availability_.loaded_bytes, availability_.bytes_to_load);
      }
      replayer.reply.discard_from(0);
      execution.has_changed_data = false;
    };
    persistence_.load(replay, on_progress);
  });
  keyspace_.shared().stats = {};
  return is_whole;
}

bool Loader::load_snapshot(Handshake& handshake, const Poll& poll) {
  return run(poll, [&](const LoadProgress& on_progress) { handshake.load_snapshot(on_progress); });
}

bool Loader::run(const Poll& poll, const std::function<void(const LoadProgress&)>& load) {
  // A client that arrives during a short load is better served by waiting for it.
  constexpr int64_t kQuietMilliseconds = 50;
  const int64_t polls_from = timer_.current_steady_milliseconds() + kQuietMilliseconds;
  const auto on_progress = [&](uint64_t loaded, uint64_t total) {
    availability_.loaded_bytes = loaded;
    availability_.bytes_to_load = total;
    if (budget_.is_file_past_ceiling()) throw StorageError(std::string(errors::kPastCeiling));
    timer_.begin_slice();
    if (timer_.steady_milliseconds() < polls_from) return;
    poll();
    if (availability_.is_shutting_down) throw LoadAbandoned();
  };

  availability_.load_began_at = keyspace_.shared().environment.clock.unix_milliseconds();
  availability_.is_loading = true;
  const std::unique_ptr<bool, void (*)(bool*)> ends_loading(&availability_.is_loading,
                                                            [](bool* flag) { *flag = false; });
  try {
    load(on_progress);
    return true;
  } catch (const LoadAbandoned&) {
    log_.notice("The load was abandoned");
    return false;
  }
}

}  // namespace venn
