#pragma once

#include <span>
#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// Goes upward through one kind of id in any number of intsets and hashtables, in time that follows
// their total. It gathers a window of chunks at a time, and touches only the sets that have ids in
// it.
class IdSweep {
 public:
  // What a step has gathered.
  enum class Found : uint8_t {
    kNothing,
    kChunks,
    kPartOfChunk,  // more of it follows
    kChunk,        // or the last part of one
    kEnd,
  };

  // There must be a set.
  IdSweep(std::span<const SetView> sets, IdKind kind);
  // The same for sets that are already open, and have `total` ids.
  IdSweep(std::vector<IdReader> readers, size_t total);

  Found step();

  // These hold until the next step, in no order and with repeats. The caller may change them.
  std::vector<uint64_t>& ids() { return ids_; }
  std::vector<Container>& containers() { return containers_; }
  uint64_t first_id() const { return first_chunk_ * kChunkSize; }

 private:
  // Work is counted in scattered ids.
  static constexpr size_t kBitmapWork = 256;

  struct Moved {
    size_t index;
    IdReader from;
  };

  void open_some();
  void begin();
  Found sweep_window();
  bool gather(uint64_t last);
  void gather_from(IdReader& reader, uint64_t last);
  void note_head(size_t index);
  void retreat();
  void adjust_span();

  std::span<const SetView> unopened_;
  IdKind kind_ = IdKind::kInteger;
  size_t total_ = 0;

  std::vector<IdReader> readers_;
  std::vector<uint64_t> heads_;        // the number of each reader's next chunk
  std::vector<uint64_t> group_heads_;  // the least of each 64 heads

  uint64_t first_chunk_ = 0;
  // The window covers this many chunks. One that turns out to hold too much is undone and narrowed.
  uint64_t span_ = 1;
  // A single chunk cannot be narrowed, so it is gathered over as many steps as it takes.
  bool is_in_parts_ = false;
  std::vector<Moved> moved_;
  std::vector<uint64_t> ids_;
  std::vector<Container> containers_;
  size_t work_ = 0;
};

}  // namespace venn
