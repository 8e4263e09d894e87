#include "venn/engine/slices/last_step.h"

namespace venn {

Job reach_last_step(Call& call, std::function<void(Texts members)> redo) {
  constexpr size_t kBatch = 64;
  InputChanges* changes = call.input_changes.get();
  if (changes == nullptr) co_return;
  changes->count_arrivals();
  do {
    // Each turn does twice what has arrived since the last, so that writers cannot stay ahead.
    for (size_t owed = 0; !changes->empty();) {
      const std::vector<std::string> batch = changes->take(kBatch);
      redo(std::vector<std::string_view>(batch.begin(), batch.end()));
      owed -= std::min(owed, batch.size());
      if (owed > 0 || changes->empty()) continue;
      co_await call.pause();
      owed = 2 * changes->count_arrivals();
    }
    co_await call.last_step();
  } while (!changes->empty());
}

}  // namespace venn
