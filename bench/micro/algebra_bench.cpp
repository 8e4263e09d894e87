#include "sample_sets.h"
#include "venn/core/algebra/evaluation.h"

namespace venn::bench {
namespace {

// Two sets of one size that share half their members.
class Operands {
 public:
  explicit Operands(const Sample& sample)
      : left_(sample.members().to_set()), right_(sample.overlapping().to_set()) {}

  Expression under(Operator op) const {
    return {op, {Expression(SetView(left_.get())), Expression(SetView(right_.get()))}};
  }

 private:
  Value::Ptr left_;
  Value::Ptr right_;
};

void count(benchmark::State& state, Operator op) {
  const Sample sample(state);
  const Operands operands(sample);
  while (state.KeepRunning()) {
    Sink sink;
    Evaluation evaluation(operands.under(op), context().dictionary, sink);
    while (evaluation.step()) {
    }
    benchmark::DoNotOptimize(sink.count());
  }
  report_items(state, sample.size);
}
BENCHMARK_CAPTURE(count, intersection, Operator::kIntersection)->Apply(each_kind_and_size);
BENCHMARK_CAPTURE(count, union, Operator::kUnion)->Apply(each_kind_and_size);
BENCHMARK_CAPTURE(count, difference, Operator::kDifference)->Apply(each_kind_and_size);

void store(benchmark::State& state, Operator op) {
  const Sample sample(state);
  const Operands operands(sample);
  while (state.KeepRunning()) {
    StoringSink sink("result", context());
    Evaluation evaluation(operands.under(op), context().dictionary, sink);
    while (evaluation.step()) {
    }
    benchmark::DoNotOptimize(sink.finish());
  }
  report_items(state, sample.size);
}
BENCHMARK_CAPTURE(store, intersection, Operator::kIntersection)->Apply(each_kind_and_size);
BENCHMARK_CAPTURE(store, union, Operator::kUnion)->Apply(each_kind_and_size);
BENCHMARK_CAPTURE(store, difference, Operator::kDifference)->Apply(each_kind_and_size);

}  // namespace
}  // namespace venn::bench
