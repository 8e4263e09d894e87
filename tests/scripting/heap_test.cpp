#include "venn/scripting/heap.h"

#include <algorithm>
#include <random>
#include <span>
#include <vector>

#include <gtest/gtest.h>

namespace venn::scripting {
namespace {

TEST(Heap, KeepsEachBlocksBytesThroughEveryResize) {
  Heap heap;
  std::mt19937 draw(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::span<char>> blocks(200);
  for (int step = 0; step < 10'000; ++step) {
    const size_t index = draw() % blocks.size();
    std::span<char>& block = blocks[index];
    // Sizes on both sides of each class's edge, and some of 0.
    const size_t size = ((draw() % 9) << (draw() % 16)) + (draw() % 2);
    auto* const moved = static_cast<char*>(heap.resize(block.data(), block.size(), size));
    ASSERT_EQ(reinterpret_cast<uintptr_t>(moved) % 16, 0);
    const std::string kept(std::min(size, block.size()), static_cast<char>(index));
    ASSERT_TRUE(std::string_view(moved, kept.size()) == kept) << step;
    block = {moved, size};
    std::fill_n(moved, size, static_cast<char>(index));
  }
  for (const std::span<char> block : blocks) heap.resize(block.data(), block.size(), 0);
  EXPECT_LE(heap.mapped(), size_t{8} << 20);
}

TEST(Heap, ReusesFreedBlocksAndReturnsEmptySlabs) {
  Heap heap;
  std::vector<void*> blocks(40'000);
  for (void*& block : blocks) block = heap.resize(nullptr, 0, 1000);
  const size_t full = heap.mapped();
  for (size_t i = 0; i < blocks.size(); i += 2) heap.resize(blocks[i], 1000, 0);
  for (size_t i = 0; i < blocks.size(); i += 2) blocks[i] = heap.resize(nullptr, 0, 1000);
  EXPECT_EQ(heap.mapped(), full);
  for (void* block : blocks) heap.resize(block, 1000, 0);
  EXPECT_LT(heap.mapped(), full / 4);
}

TEST(Heap, LeavesABlockAloneWhenTheSystemRefuses) {
  Heap heap;
  for (const size_t size : {size_t{10}, size_t{1} << 20}) {
    auto* const block = static_cast<char*>(heap.resize(nullptr, 0, size));
    block[0] = 'x';
    EXPECT_EQ(heap.resize(block, size, size_t{1} << 60), nullptr);
    EXPECT_EQ(block[0], 'x');
    heap.resize(block, size, 0);
  }
}

}  // namespace
}  // namespace venn::scripting
