#pragma once

#include <optional>
#include <string>

#include "venn/storage/storage_context.h"

namespace venn {

// A small file beside the snapshot, for a fact that the snapshot has too, but only from the next
// save on: a server may be killed before that.
class SideFile {
 public:
  SideFile(const StorageContext& context, std::string_view suffix)
      : context_(context), suffix_(suffix) {}

  std::string path() const { return context_.snapshot_path().append(suffix_); }
  // Nothing if there is no such file. Throws StorageError.
  std::optional<std::string> read() const;
  // These never throw. What fails is logged once, and `tick` tries it again.
  void put(std::string text) { request(std::move(text)); }
  void remove() { request({}); }
  void tick();

 private:
  void request(std::optional<std::string> text);

  StorageContext context_;
  std::string_view suffix_;
  std::optional<std::string> text_;
  bool is_pending_ = false;
  bool has_warned_ = false;
  int64_t next_attempt_ = 0;
};

}  // namespace venn
