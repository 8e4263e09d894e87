#pragma once

#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "venn/core/set/set.h"

namespace venn::bench {

enum class Kind : uint8_t { kStrings, kDenseIds, kRandomIds };

inline const SetContext& context() {
  static const Hasher hasher = Hasher::from(Random(1));
  static const SetLimits limits;
  static Dictionary dictionary(hasher);
  static const SetContext shared{hasher, limits, dictionary};
  return shared;
}

inline std::string member_at(Kind kind, uint64_t index) {
  if (kind == Kind::kStrings) return "user:" + std::to_string(index);
  // One id in every ten.
  if (kind == Kind::kDenseIds) return std::to_string((index * 10) + Random(index).below(10));
  return std::to_string(static_cast<int64_t>(Random(index)()));
}

// Members `first` to `first + count` of a kind, shuffled, as requests would bring them.
class Members {
 public:
  Members(Kind kind, size_t first, size_t count) {
    for (size_t i = 0; i < count; ++i) texts_.push_back(member_at(kind, first + i));
    Random random(first);
    for (size_t i = count; i > 1; --i) std::swap(texts_[i - 1], texts_[random.below(i)]);
    views_.assign(texts_.begin(), texts_.end());
  }
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;

  Texts texts() const { return views_; }

  Value::Ptr to_set() const {
    Value::Ptr value = Set::make_empty("key");
    Set(value, context()).add_all(views_);
    return value;
  }

 private:
  std::vector<std::string> texts_;
  std::vector<std::string_view> views_;
};

// A benchmark of sets takes their kind and size as its two arguments.
inline void each_kind_and_size(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgsProduct({{0, 1, 2}, {100, 10'000, 1'000'000}})->ArgNames({"kind", "size"});
}

struct Sample {
  explicit Sample(benchmark::State& state)
      : kind(static_cast<Kind>(state.range(0))), size(static_cast<size_t>(state.range(1))) {
    constexpr std::array kLabels = {"strings", "dense ids", "random ids"};
    state.SetLabel(kLabels.at(static_cast<size_t>(kind)));
  }

  Members members() const { return {kind, 0, size}; }
  // As many again, of which half are among `members`.
  Members overlapping() const { return {kind, size / 2, size}; }

  Kind kind;
  size_t size;
};

inline void report_items(benchmark::State& state, size_t each_iteration) {
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(each_iteration));
}

}  // namespace venn::bench
