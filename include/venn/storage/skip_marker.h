#pragma once

#include <string>

#include "venn/storage/storage_context.h"

namespace venn {

// A file beside the snapshot which says that keys were skipped. The snapshot says so too, but
// only from the next save on, and a server may be killed before that.
class SkipMarker {
 public:
  explicit SkipMarker(const StorageContext& context) : context_(context) {}

  bool exists() const { return context_.files.exists(path()); }
  // These never throw. What fails is logged once, and `tick` tries it again.
  void put() { request(Change::kPut); }
  void remove() { request(Change::kRemove); }
  void tick();

 private:
  enum class Change : uint8_t { kNone, kPut, kRemove };

  std::string path() const { return context_.snapshot_path() + ".skipped-keys"; }
  void request(Change change);

  StorageContext context_;
  Change pending_ = Change::kNone;
  bool has_warned_ = false;
  int64_t next_attempt_ = 0;
};

}  // namespace venn
