#include "venn/storage/skip_marker.h"

#include <utility>

#include <fmt/format.h>

#include "venn/core/text.h"
#include "venn/storage/staged_file.h"
#include "venn/storage/storage_error.h"

namespace venn {

void SkipMarker::request(Change change) {
  pending_ = change;
  has_warned_ = false;
  next_attempt_ = 0;
  tick();
}

void SkipMarker::tick() {
  constexpr int64_t kRetryMilliseconds = 1000;
  constexpr std::string_view kText =
      "Venn left keys of other types out of this data. While this file is here, it gives no full "
      "sync to Redis or Valkey. See sync-despite-skipped-keys.\n";
  if (pending_ == Change::kNone) return;
  const int64_t now = clock_.steady_milliseconds();
  if (now < next_attempt_) return;
  try {
    if (pending_ == Change::kPut) replace_file(files_, path(), kText);
    if (pending_ == Change::kRemove) files_.remove(path());
    pending_ = Change::kNone;
  } catch (const StorageError& error) {
    next_attempt_ = now + kRetryMilliseconds;
    if (!std::exchange(has_warned_, true))
      log_.warning(fmt::format("Cannot update {}: {}", quote(path()), error.what()));
  }
}

}  // namespace venn
