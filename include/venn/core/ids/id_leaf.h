#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/ids/id_block.h"
#include "venn/core/ids/ref_counts.h"
#include "venn/core/memory.h"
#include "venn/core/random.h"
#include "venn/core/shared.h"

namespace venn {

// The ids of some whole chunks, in one allocation of at most 8 KiB, which bounds the work of any
// one change. It takes one of three forms:
//
//   list    whole ids, for those that are too scattered to share their high bits
//   packed  for each chunk a key (its start, with its size less one in the low bits); then for each
//           the offset at which its payload ends; then the payloads. A payload with a 16-bit unit
//           for each id is an array, and a shorter one is runs.
//   bitmap  one chunk's
//
// A *counted* leaf holds one reference to each of its ids, however many tables share it.
class IdLeaf : public Shareable {
 public:
  // Load is fullness, in bytes. A chunk counts for at least kChunkLoad, which limits their number.
  static constexpr size_t kMaxLoad = 4096;
  static constexpr size_t kChunkLoad = 64;
  static constexpr size_t kChunkOverhead = sizeof(uint64_t) + sizeof(uint16_t);
  // A bitmap that is being written changes form once another would be smaller than this.
  static constexpr size_t kBitmapFloor = kMaxContainerBytes - 512;

  enum class Form : uint8_t { kList, kPacked, kBitmap };

  // A leaf as it lies in memory, which is also how it is stored.
  struct Image {
    Form form;
    uint64_t extent;  // the number of chunks if it is packed, and a bitmap's first id
    std::string_view bytes;
  };

  // Where an id is, or belongs.
  struct Spot {
    size_t chunk = 0;
    size_t rank = 0;  // in the list, the array or the runs
    bool has_chunk = false;
    bool found = false;
  };

  explicit IdLeaf(Ids ids);
  // One bitmap, or arrays and runs, each in its best form.
  explicit IdLeaf(Containers containers);
  // Nothing but `is_sound` may follow until that has said yes.
  explicit IdLeaf(const Image& image);
  IdLeaf(const IdLeaf& other);
  IdLeaf& operator=(const IdLeaf&) = delete;
  ~IdLeaf();

  Image image() const;
  bool is_sound() const { return size_ != 0; }

  bool is_counted() const { return counts_ != nullptr; }
  // Takes a reference to each id, for the caller.
  void retain_in(RefCounts& counts) const;
  // The caller hands the leaf its references or, with null, takes them over. No count changes.
  void set_counts(RefCounts* counts) { counts_ = counts; }

  static size_t packed_load(size_t chunks, size_t payload) {
    return std::max(chunks * kChunkLoad, (chunks * kChunkOverhead) + payload);
  }
  // Between these two, a leaf keeps the form that it has.
  static bool is_worth_packing(Ids ids) {
    return (count_chunks(ids) * kChunkOverhead) + (2 * ids.size()) < 6 * ids.size();
  }
  static bool is_worth_listing(size_t size, size_t packed_bytes) {
    return size * sizeof(uint64_t) < packed_bytes;
  }

  size_t size() const { return size_; }
  bool is_list() const { return form_ == Form::kList; }
  size_t load() const { return std::max<size_t>(used_, chunks_ * kChunkLoad); }
  size_t memory_usage() const { return sizeof(IdLeaf) + words_.bytes(); }
  // Bounds of its ids: exact for a list, and otherwise those of its chunks.
  uint64_t first() const { return first_; }
  uint64_t last() const { return last_; }
  // One chunk that leaves no room for others.
  bool is_bulky() const { return chunks_ == 1 && used_ > kMaxLoad / 2; }
  bool can_hold(uint64_t id) const { return !is_bulky() || chunk_start(id) == first_; }

  Ids ids() const { return {words_.data(), size_}; }

  // A list has no chunks.
  size_t chunk_count() const { return chunks_; }
  uint64_t start_of(size_t chunk) const { return chunk == 0 ? first_ : chunk_start(words_[chunk]); }
  size_t chunks_below(uint64_t id) const {
    // Dense ids leave no chunk out.
    if (((last_ - first_) / kChunkSize) + 1 == chunks_)
      return id < first_ ? 0 : std::min<size_t>((id - first_) / kChunkSize, chunks_);
    return count_below(Ids(words_.data(), chunks_), chunk_start(id));
  }
  // Inlined, or the copy of its result waits for each field's store.
  [[gnu::always_inline]] Container container(size_t chunk) const {
    if (form_ == Form::kBitmap) return Container::of_bitmap(first_, words_.data(), size_);
    const size_t size = size_t{low_of(words_[chunk])} + 1;
    const size_t units = ends()[chunk] - begin_of(chunk);
    const uint64_t start = chunk_start(words_[chunk]);
    const uint16_t* const data = payloads() + begin_of(chunk);
    if (units == size) return Container::of_array(start, {data, size});
    return Container::of_runs(start, {reinterpret_cast<const Run*>(data), units / 2}, size);
  }

  Spot locate(uint64_t id) const;
  void prefetch(uint64_t id) const;
  // Uniform, if `rank` is uniform below the size.
  uint64_t pick(size_t rank, Random& random) const;

  // These return whether the leaf should now be cut anew: it is too full, or in the wrong form.
  // The last id cannot be erased.
  bool insert(const Spot& spot, uint64_t id);
  bool erase(const Spot& spot, uint64_t id);

  template <typename Visit>
  bool visit_from(uint64_t first, Visit& visit) const {
    if (is_list()) return IdBlock(ids()).visit_from(first, visit);
    for (size_t chunk = chunks_below(first); chunk < chunks_; ++chunk) {
      if (!container(chunk).visit_from(first, visit)) return false;
    }
    return true;
  }

 private:
  const uint16_t* ends() const {
    return reinterpret_cast<const uint16_t*>(words_.data() + chunks_);
  }
  uint16_t* ends() { return reinterpret_cast<uint16_t*>(words_.data() + chunks_); }
  const uint16_t* payloads() const { return ends() + chunks_; }
  size_t begin_of(size_t chunk) const { return chunk == 0 ? 0 : ends()[chunk - 1]; }
  size_t guess_rank(uint64_t id) const;
  void allocate(size_t bytes);
  void update_bounds();
  size_t count_if_sound() const;

  char* splice(size_t offset, size_t removed, size_t added);
  uint16_t* splice_payload(size_t chunk, size_t offset, size_t removed, size_t added);
  void add_chunk(size_t chunk, uint64_t id);
  void remove_chunk(size_t chunk);
  void replace_runs(size_t chunk, size_t begin, size_t end, Runs added);
  bool insert_in_chunk(const Spot& spot, uint16_t low);
  bool erase_in_chunk(const Spot& spot, uint16_t low);
  bool review_chunk(size_t chunk, bool was_runs);
  bool review_leaf();

  uint32_t size_ = 0;
  Buffer<uint64_t> words_;
  RefCounts* counts_ = nullptr;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  uint32_t used_ = 0;  // bytes
  uint16_t chunks_ = 0;
  Form form_ = Form::kList;
};

}  // namespace venn
