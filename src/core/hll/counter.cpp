#include "venn/core/hll/counter.h"

#include "venn/core/hll/sparse.h"

namespace venn::hll {
namespace {

constexpr std::string_view kSparseHeader("HYLL\1\0\0\0\0\0\0\0\0\0\0\x80", kHeaderSize);
constexpr size_t kFormAt = 4;
constexpr size_t kCountAt = 8;
constexpr uint64_t kStale = uint64_t{1} << 63;

}  // namespace

void check(std::string_view bytes) {
  if (bytes.size() < kHeaderSize || !same_bytes(bytes.substr(0, kFormAt), "HYLL"))
    throw NotACounter();
  if (is_dense(bytes) ? bytes.size() != kHeaderSize + kDenseSize : bytes[kFormAt] != 1)
    throw NotACounter();
}

bool is_dense(std::string_view bytes) { return bytes[kFormAt] == 0; }

std::optional<uint64_t> cached_count(std::string_view bytes) {
  const auto count = load<uint64_t>(&bytes[kCountAt]);
  if ((count & kStale) != 0) return {};
  return count;
}

void merge(std::string_view bytes, Registers& registers) {
  is_dense(bytes) ? registers.merge_dense(&bytes[kHeaderSize])
                  : merge_sparse(bytes.substr(kHeaderSize), registers);
}

Counter::Counter(Value::Ptr& value, size_t sparse_max_bytes)
    : value_(value), sparse_max_bytes_(sparse_max_bytes), is_new_(value->payload().empty()) {
  if (!is_new_) return;
  Value::resize(value, kHeaderSize + kEmptySparse.size());
  copy_bytes(copy_bytes(value->data(), kSparseHeader), kEmptySparse);
}

bool Counter::raise(Observation observation) {
  bool rose = false;
  if (!is_dense(value_->payload())) {
    const SparseUpdate update = raise_sparse(value_, observation, sparse_max_bytes_);
    if (update == SparseUpdate::kNeedsDense) make_dense();
    rose = update != SparseUpdate::kUnchanged;
  }
  if (is_dense(value_->payload())) rose |= raise_dense(value_->data() + kHeaderSize, observation);
  if (rose) mark_stale();
  return rose;
}

void Counter::raise_all(Registers registers) {
  for (size_t index = 0; index < kRegisterCount && !is_dense(value_->payload()); ++index) {
    if (registers[index] != 0) raise({index, registers[index]});
  }
  if (is_dense(value_->payload())) {
    merge(value_->payload(), registers);
    registers.write_dense(value_->data() + kHeaderSize);
  }
  mark_stale();
}

void Counter::make_dense() {
  if (is_dense(value_->payload())) return;
  Registers registers;
  merge(value_->payload(), registers);
  Value::resize(value_, kHeaderSize + kDenseSize);
  value_->data()[kFormAt] = 0;
  registers.write_dense(value_->data() + kHeaderSize);
}

void Counter::cache_count(uint64_t count) { store(value_->data() + kCountAt, count); }

void Counter::mark_stale() { cache_count(load<uint64_t>(value_->data() + kCountAt) | kStale); }

}  // namespace venn::hll
