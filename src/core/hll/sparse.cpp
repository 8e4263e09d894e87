#include "venn/core/hll/sparse.h"

#include <string>

namespace venn::hll {
namespace {

constexpr uint8_t kMaxValue = 32;
constexpr size_t kMaxValueRun = 4;

struct Run {
  uint8_t value;
  size_t length;
  size_t bytes;
};

Run run_at(std::string_view bytes, size_t at) {
  if (at >= bytes.size()) throw Corrupt();
  const unsigned first = load<uint8_t>(&bytes[at]);
  if (first >= 0x80) return {static_cast<uint8_t>(((first >> 2) & 31U) + 1), (first & 3U) + 1, 1};
  if (first < 0x40) return {0, first + 1, 1};
  if (at + 1 == bytes.size()) throw Corrupt();
  return {0, ((first & 63U) << 8) + load<uint8_t>(&bytes[at + 1]) + 1, 2};
}

std::string encode_run(unsigned value, size_t length) {
  if (length-- == 0) return {};
  if (value != 0) return {static_cast<char>(0x80 | ((value - 1) << 2) | length)};
  if (length < 64) return {static_cast<char>(length)};
  return {static_cast<char>(0x40 | (length >> 8)), static_cast<char>(length)};
}

void replace(Value::Ptr& counter, size_t at, size_t removed, std::string_view runs) {
  copy_bytes(Value::splice(counter, at, removed, runs.size()), runs);
}

void join_equal_runs(Value::Ptr& counter, size_t at) {
  for (int step = 0; step < 5 && at + 1 < counter->payload().size(); ++step) {
    const std::string_view bytes = counter->payload();
    const Run run = run_at(bytes, at);
    const Run next =
        run.value != 0 && load<uint8_t>(&bytes[at + 1]) >= 0x80 ? run_at(bytes, at + 1) : Run{};
    if (next.value != 0 && next.value == run.value && run.length + next.length <= kMaxValueRun) {
      replace(counter, at, 2, encode_run(run.value, run.length + next.length));
    } else {
      at += run.bytes;
    }
  }
}

}  // namespace

SparseUpdate raise_sparse(Value::Ptr& counter, Observation observation, size_t max_bytes) {
  if (observation.value > kMaxValue) return SparseUpdate::kNeedsDense;
  const std::string_view bytes = counter->payload();
  size_t at = kHeaderSize;
  size_t previous = at;
  size_t offset = observation.index;  // from the start of the run at `at`
  Run run = run_at(bytes, at);
  for (; offset >= run.length; run = run_at(bytes, at)) {
    offset -= run.length;
    previous = at;
    at += run.bytes;
  }
  if (run.value >= observation.value) return SparseUpdate::kUnchanged;

  const std::string split = encode_run(run.value, offset) + encode_run(observation.value, 1) +
                            encode_run(run.value, run.length - offset - 1);
  if (split.size() > run.bytes && bytes.size() + split.size() - run.bytes > max_bytes)
    return SparseUpdate::kNeedsDense;
  replace(counter, at, run.bytes, split);
  join_equal_runs(counter, previous);
  return SparseUpdate::kRaised;
}

void merge_sparse(std::string_view runs, Registers& registers) {
  size_t index = 0;
  for (size_t at = 0; at < runs.size();) {
    const Run run = run_at(runs, at);
    if (index + run.length > kRegisterCount) throw Corrupt();
    for (size_t i = 0; run.value != 0 && i < run.length; ++i)
      registers.raise({index + i, run.value});
    index += run.length;
    at += run.bytes;
  }
  if (index != kRegisterCount) throw Corrupt();
}

}  // namespace venn::hll
