#include "venn/core/ids/container.h"

#include <cstring>
#include <numeric>

namespace venn {
namespace {

Runs runs_of_array(Lows lows, Arena& arena) {
  Run* const runs = arena.take<Run>(lows.size());
  Run* current = runs;
  uint16_t first = lows.front();
  uint16_t previous = first;
  for (const uint16_t low : lows) {
    const bool is_apart = low - previous > 1;
    current += static_cast<size_t>(is_apart);
    first = is_apart ? low : first;
    *current = {first, low};
    previous = low;
  }
  return arena.trim(runs, current + 1);
}

// A bit that differs from its lower neighbour begins a run, or follows one.
Runs runs_of_bitmap(const uint64_t* bitmap, size_t count, Arena& arena) {
  Run* const runs = arena.take<Run>(count);
  size_t edges = 0;
  uint64_t carry = 0;
  for (size_t word = 0; word < kBitmapWords; ++word) {
    for (uint64_t changes = bitmap[word] ^ ((bitmap[word] << 1) | carry); changes != 0;
         changes &= changes - 1, ++edges) {
      const size_t low = (word * 64) + static_cast<size_t>(std::countr_zero(changes));
      if (edges % 2 == 0) {
        runs[edges / 2] = {low_of(low), UINT16_MAX};
      } else {
        runs[edges / 2].last = low_of(low - 1);
      }
    }
    carry = bitmap[word] >> 63;
  }
  return {runs, count};
}

Lows array_of(const Container& container, Arena& arena) {
  auto* const lows = arena.take<uint16_t>(container.size + VectorKernels::kSlack);
  if (container.is_bitmap()) {
    vector_kernels().list_bits(container.bitmap(), lows);
  } else {
    uint16_t* out = lows;
    for (const Run run : container.runs()) {
      std::iota(out, out + length_of(run), run.first);
      out += length_of(run);
    }
  }
  return {lows, container.size};
}

uint16_t select_in_runs(Runs runs, size_t rank) {
  constexpr size_t kStride = 32;
  for (; runs.size() > kStride; runs = runs.subspan(kStride)) {
    const size_t skipped = total_length(runs.first(kStride));
    if (skipped > rank) break;
    rank -= skipped;
  }
  for (; length_of(runs.front()) <= rank; runs = runs.subspan(1)) rank -= length_of(runs.front());
  return low_of(runs.front().first + rank);
}

}  // namespace

Container Container::of_ids(Ids ids, Arena& arena) {
  auto* const lows = arena.take<uint16_t>(ids.size());
  std::ranges::transform(ids, lows, low_of);
  return of_array(chunk_start(ids.front()), {lows, ids.size()});
}

uint16_t Container::at(size_t rank) const {
  if (is_bitmap()) return vector_kernels().select_bit(bitmap(), rank);
  return is_runs() ? select_in_runs(runs(), rank) : array()[rank];
}

size_t Container::count_runs(size_t enough) const {
  if (is_bitmap()) return vector_kernels().count_bitmap_runs(bitmap(), enough);
  return is_runs() ? run_count : vector_kernels().count_array_runs(array());
}

void Container::add_to(uint64_t* bits) const {
  if (is_bitmap()) {
    vector_kernels().add_bitmap(bitmap(), bits);
  } else if (is_runs()) {
    vector_kernels().add_runs(runs(), bits);
  } else {
    vector_kernels().add_values(array(), bits);
  }
}

uint64_t* Container::write_ids(uint64_t* out) const {
  visit_from(0, [&](uint64_t id) {
    *out++ = id;
    return true;
  });
  return out;
}

Container::Form Container::best_form(size_t bitmap_floor) const {
  const size_t most = is_bitmap() ? bitmap_floor - 1 : kMaxContainerBytes;
  const size_t as_array = size * sizeof(uint16_t);
  const size_t as_runs = count_runs((most / sizeof(Run)) + 1) * sizeof(Run);
  // An array is faster, and must not flip back and forth: it gives way only for a clear gain.
  const size_t to_beat = is_runs() || as_array > most ? as_array : as_array - (as_array / 8);
  if (as_runs < to_beat && as_runs <= most) return Form::kRuns;
  return as_array <= most ? Form::kArray : Form::kBitmap;
}

Container Container::converted(Form wanted, Arena& arena) const {
  if (wanted == Form::kArray) return of_array(start, array_of(*this, arena));
  if (wanted == Form::kRuns) {
    return of_runs(
        start,
        is_array() ? runs_of_array(array(), arena) : runs_of_bitmap(bitmap(), count_runs(), arena),
        size);
  }
  auto* const bits = arena.take<uint64_t>(kBitmapWords);
  std::fill_n(bits, kBitmapWords, 0);
  add_to(bits);
  return of_bitmap(start, bits, size);
}

Container Container::copy(Arena& arena) const {
  Container copied = *this;
  copied.data = std::memcpy(arena.take<char>(bytes()), data, bytes());
  copied.home = nullptr;
  return copied;
}

size_t count_chunks(Ids ids) {
  size_t chunks = ids.empty() ? 0 : 1;
  for (size_t i = 1; i < ids.size(); ++i)
    chunks += static_cast<size_t>((ids[i] ^ ids[i - 1]) >= kChunkSize);
  return chunks;
}

Containers to_containers(Ids ids, Arena& arena) {
  if (ids.empty()) return {};
  const size_t spanned = (ids.back() / kChunkSize) - (ids.front() / kChunkSize) + 1;
  auto* const containers = arena.take<Container>(std::min(ids.size(), spanned));
  auto* const lows = arena.take<uint16_t>(ids.size());
  size_t count = 0;
  for (size_t i = 0; i < ids.size();) {
    const size_t begin = i;
    const uint64_t last = chunk_last(ids[begin]);
    for (; i < ids.size() && ids[i] <= last; ++i) lows[i] = low_of(ids[i]);
    containers[count++] = Container::of_array(chunk_start(last), {lows + begin, i - begin});
  }
  return {containers, count};
}

}  // namespace venn
