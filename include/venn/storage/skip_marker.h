#pragma once

#include <string>

#include "venn/config/config.h"
#include "venn/db/environment.h"
#include "venn/storage/file_system.h"

namespace venn {

// A file beside the snapshot which says that keys were skipped. The snapshot says so too, but
// only from the next save on, and a server may be killed before that.
class SkipMarker {
 public:
  SkipMarker(const Config& config, FileSystem& files, Clock& clock, Log& log)
      : config_(config), files_(files), clock_(clock), log_(log) {}

  bool exists() const { return files_.exists(path()); }
  // These never throw. What fails is logged once, and `tick` tries it again.
  void put() { request(Change::kPut); }
  void remove() { request(Change::kRemove); }
  void tick();

 private:
  enum class Change : uint8_t { kNone, kPut, kRemove };

  std::string path() const { return path_in(config_.dir, config_.dbfilename + ".skipped-keys"); }
  void request(Change change);

  const Config& config_;
  FileSystem& files_;
  Clock& clock_;
  Log& log_;
  Change pending_ = Change::kNone;
  bool has_warned_ = false;
  int64_t next_attempt_ = 0;
};

}  // namespace venn
