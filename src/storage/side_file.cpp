#include "venn/storage/side_file.h"

#include <utility>

#include <fmt/format.h>

#include "venn/core/text.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/staged_file.h"

namespace venn {

std::optional<std::string> SideFile::read() const {
  const auto file = context_.files.open(path());
  if (!file) return {};
  std::string text(file->size(), '\0');
  text.resize(file->read(0, text));
  return text;
}

void SideFile::request(std::optional<std::string> text) {
  text_ = std::move(text);
  is_pending_ = true;
  next_attempt_ = 0;
  tick();
}

void SideFile::tick() {
  constexpr int64_t kRetryMilliseconds = 1000;
  if (!is_pending_) return;
  const int64_t now = context_.clock().steady_milliseconds();
  if (now < next_attempt_) return;
  try {
    text_ ? replace_file(context_.files, path(), *text_) : context_.files.remove(path());
    is_pending_ = has_warned_ = false;
  } catch (const StorageError& error) {
    next_attempt_ = now + kRetryMilliseconds;
    if (!std::exchange(has_warned_, true))
      context_.log.warning(fmt::format("Cannot update {}: {}", quote(path()), error.what()));
  }
}

}  // namespace venn
