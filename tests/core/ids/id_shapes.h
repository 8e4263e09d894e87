#pragma once

#include <array>
#include <set>
#include <vector>

#include <gtest/gtest.h>

#include "venn/core/ids/id_table.h"

namespace venn::test {

using IdList = std::vector<uint64_t>;

// Between them these give a chunk every form, on both sides of each threshold.
enum class Texture : uint8_t {
  kAbsent,
  kEnds,
  kFew,
  kArray,
  kLargeArray,
  kBitmap,
  kLongRuns,
  kShortRuns,
  kTooManyRuns,
  kFull,
};
inline constexpr size_t kTextureCount = 10;

// The first and last chunks of all, those around zero, and two that are far from the others.
inline constexpr std::array<uint64_t, 6> kChunkStarts = {0,
                                                         uint64_t{1} << 40,
                                                         (uint64_t{1} << 63) - kChunkSize,
                                                         uint64_t{1} << 63,
                                                         (uint64_t{1} << 63) + (uint64_t{1} << 32),
                                                         UINT64_MAX - kChunkSize + 1};

// Appends a chunk's ids in ascending order.
inline void add_chunk(Texture texture, uint64_t start, Random& random, IdList& ids) {
  const auto add_runs = [&](size_t longest_run, size_t longest_gap, size_t end) {
    for (size_t low = random.below(2) * random.below(longest_gap); low < end;
         low += 1 + random.below(longest_gap)) {
      for (size_t left = 1 + random.below(longest_run); left > 0 && low < end; --left)
        ids.push_back(start + low++);
    }
  };
  using enum Texture;
  if (texture == kEnds) ids.insert(ids.end(), {start, chunk_last(start)});
  if (texture == kFew) add_runs(1, 9000, kChunkSize);
  if (texture == kArray) add_runs(1, 20, 4000);
  if (texture == kLargeArray) add_runs(1, 44, kChunkSize);
  if (texture == kBitmap) add_runs(2, 30, kChunkSize);
  if (texture == kLongRuns) add_runs(900, 12'000, kChunkSize);
  if (texture == kShortRuns) add_runs(12, 40, 5000);
  if (texture == kTooManyRuns) add_runs(5, 70, kChunkSize);
  for (size_t low = 0; texture == kFull && low < kChunkSize; ++low) ids.push_back(start + low);
}

// Chunks of any texture but full, with scattered ids and small clusters between them.
inline IdList varied_ids(Random& random) {
  IdList ids;
  for (const uint64_t start : kChunkStarts) {
    add_chunk(static_cast<Texture>(random.below(kTextureCount - 1)), start, random, ids);
    if (start != kChunkStarts[1]) continue;
    const uint64_t stride =
        std::array<uint64_t, 3>{5000, 30'000, uint64_t{1} << 40}.at(random.below(3));
    uint64_t id = start + kChunkSize;
    for (size_t left = random.below(2000); left > 0; --left)
      ids.push_back(id += stride * (1 + random.below(3)));
  }
  return ids;
}

inline IdList shuffled(IdList ids, Random& random) {
  for (size_t i = ids.size(); i > 1; --i) std::swap(ids[i - 1], ids[random.below(i)]);
  return ids;
}

inline IdTable table_of(const IdList& ids) {
  IdTable table;
  IdList sorted_in_place = ids;
  table.insert_all(sorted_in_place);
  return table;
}

inline IdList ids_of(const IdTable& table, uint64_t first = 0) {
  IdList ids;
  table.visit_from(first, [&](uint64_t id) {
    ids.push_back(id);
    return true;
  });
  return ids;
}

// Runs a test once with each instruction set that the processor has.
class OnEachInstructionSet : public testing::TestWithParam<const VectorKernels*> {
 public:
  static std::string name(const testing::TestParamInfo<ParamType>& test) {
    return std::string(test.param->name);
  }

 protected:
  ~OnEachInstructionSet() override { chosen_vector_kernels() = usual_; }

  Random random{1};

 private:
  const VectorKernels* usual_ = std::exchange(chosen_vector_kernels(), GetParam());
};

}  // namespace venn::test
