#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace venn {

// A bitmap here has a bit for each 16-bit value. Arrays and runs of such values are ascending.
inline constexpr size_t kBitmapWords = 1024;

struct Run {
  uint16_t first;
  uint16_t last;
};

// The input of ChaCha's block function, as in RFC 8439: constants, key, counter and nonce.
inline constexpr size_t kChachaWords = 16;
using ChachaState = std::array<uint32_t, kChachaWords>;
inline constexpr size_t kChachaBlocks = 16;

// The loops that gain from a newer processor, compiled for one instruction set.
struct VectorKernels {
  using Values = std::span<const uint16_t>;
  // Returns the number of bits in `out`.
  using BitmapOperation = size_t (*)(const uint64_t* left, const uint64_t* right, uint64_t* out);

  // A kernel may write this many values or runs past the end of its result.
  static constexpr size_t kSlack = 8;

  // How far an operation on two arrays got in whole vectors. The caller merges what is left.
  struct Progress {
    size_t left = 0;
    size_t right = 0;
    size_t written = 0;
  };

  std::string_view name;
  int64_t target;  // Highway's number for the instruction set

  BitmapOperation and_bitmaps;
  BitmapOperation or_bitmaps;
  BitmapOperation and_not_bitmaps;
  BitmapOperation xor_bitmaps;
  size_t (*count_shared_bits)(const uint64_t* left, const uint64_t* right);
  void (*add_bitmap)(const uint64_t* added, uint64_t* bitmap);
  void (*add_values)(Values values, uint64_t* bitmap);
  void (*add_runs)(std::span<const Run> runs, uint64_t* bitmap);
  // Counts each bit of four bitmaps. `planes` are two or more bitmaps, back to back, that hold the
  // bits of the counts, the lowest first.
  void (*tally_bitmaps)(const std::array<const uint64_t*, 4>& added, std::span<uint64_t> planes);
  // These add one to, or take one from, the count of each of a bitmap's bits. `out` gets the bits
  // that carry out of the last plane, or whose count is now zero, and may be the bitmap. They
  // return whether it has any.
  bool (*increment_counts)(const uint64_t* bitmap, std::span<uint64_t> planes, uint64_t* out);
  bool (*decrement_counts)(const uint64_t* bitmap, std::span<uint64_t> planes, uint64_t* out);
  size_t (*count_bits)(const void* unaligned, size_t words);
  // May stop once it has found `enough`.
  size_t (*count_bitmap_runs)(const uint64_t* bitmap, size_t enough);
  uint16_t (*select_bit)(const uint64_t* bitmap, size_t rank);
  void (*list_bits)(const uint64_t* bitmap, uint16_t* out);
  // Keeps the values whose bit equals `wanted`, and returns their number.
  size_t (*filter_by_bitmap)(Values values, const uint64_t* bitmap, bool wanted, uint16_t* out);
  size_t (*count_in_bitmap)(Values values, const uint64_t* bitmap);

  size_t (*count_array_runs)(Values values);
  size_t (*count_shared_values)(Values few, Values many);
  // Keeps the values of `left` whose presence in `right` equals `wanted`.
  Progress (*filter_by_array)(Values left, Values right, bool wanted, uint16_t* out);
  Progress (*unite_arrays)(Values left, Values right, uint16_t* out);

  // These return the end of what they wrote.
  Run* (*intersect_runs)(std::span<const Run> few, std::span<const Run> many, Run* out);
  Run* (*unite_runs)(std::span<const Run> few, std::span<const Run> many, Run* out);
  Run* (*subtract_runs)(std::span<const Run> left, std::span<const Run> right, Run* out);
  uint16_t* (*filter_by_runs)(Values values, std::span<const Run> runs, bool wanted, uint16_t* out);
  size_t (*count_run_values)(std::span<const Run> runs);
  size_t (*count_shared_runs)(std::span<const Run> few, std::span<const Run> many);

  // Sets a bit, from the `first` on, for each score in a closed range. This and the next touch the
  // word after the last that they need of `bits`.
  void (*mark_in_range)(std::span<const double> scores, double least, double greatest, size_t first,
                        uint64_t* bits);
  // Keeps the Nth one of the bitmap `places` if the Nth of `bits` is set. Returns how many it kept.
  size_t (*deposit_bits)(const uint64_t* bits, const uint64_t* places, uint64_t* out);

  // Each three packed bytes hold a 6-bit register for each plane. `count` is a multiple of 64.
  void (*raise_planes)(const uint8_t* packed, size_t count, std::array<uint8_t*, 4> planes);
  void (*pack_planes)(uint8_t* packed, size_t count, std::array<const uint8_t*, 4> planes);

  // Makes kChachaBlocks blocks, counting up from the input's. `out` gets the first word of each,
  // then the second of each, and so on.
  void (*chacha_blocks)(const ChachaState& input, int rounds, uint32_t* out);
};

// Those that this processor can run, the fastest first.
std::vector<const VectorKernels*> supported_vector_kernels();

// The kernels in use: the fastest, unless a test has put others here.
inline const VectorKernels*& chosen_vector_kernels() {
  static const VectorKernels* chosen = supported_vector_kernels().front();
  return chosen;
}

inline const VectorKernels& vector_kernels() { return *chosen_vector_kernels(); }

}  // namespace venn
