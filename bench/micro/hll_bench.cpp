#include "sample_sets.h"
#include "venn/core/hll/counter.h"

namespace venn::bench {
namespace {

constexpr size_t kSparseMaxBytes = 3000;

// A thousand elements leave a counter sparse, and a hundred thousand make it dense.
void sparse_and_dense(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(1000)->Arg(100'000)->ArgName("elements");
}

Members elements_for(const benchmark::State& state) {
  return {Kind::kStrings, 0, static_cast<size_t>(state.range(0))};
}

Value::Ptr counter_of(const Members& elements) {
  Value::Ptr value = Value::make("key", Encoding::kString);
  hll::Counter counter(value, kSparseMaxBytes);
  for (const std::string_view element : elements.texts()) counter.raise(hll::observe(element));
  return value;
}

void hll_add(benchmark::State& state) {
  const Members elements = elements_for(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(counter_of(elements));
  report_items(state, elements.texts().size());
}
BENCHMARK(hll_add)->Apply(sparse_and_dense);

void hll_merge(benchmark::State& state) {
  const Value::Ptr value = counter_of(elements_for(state));
  hll::Registers registers;
  while (state.KeepRunning()) {
    hll::merge(value->payload(), registers);
    benchmark::DoNotOptimize(registers);
  }
}
BENCHMARK(hll_merge)->Apply(sparse_and_dense);

void hll_store_merged(benchmark::State& state) {
  const Value::Ptr source = counter_of(elements_for(state));
  hll::Registers registers;
  hll::merge(source->payload(), registers);
  while (state.KeepRunning()) {
    Value::Ptr value = Value::make("key", Encoding::kString);
    hll::Counter counter(value, kSparseMaxBytes);
    if (hll::is_dense(source->payload())) counter.make_dense();
    counter.raise_all(registers);
    benchmark::DoNotOptimize(value);
  }
}
BENCHMARK(hll_store_merged)->Apply(sparse_and_dense);

void hll_estimate(benchmark::State& state) {
  hll::Registers registers;
  hll::merge(counter_of(elements_for(state))->payload(), registers);
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(registers);
    benchmark::DoNotOptimize(registers.estimate());
  }
}
BENCHMARK(hll_estimate)->Apply(sparse_and_dense);

}  // namespace
}  // namespace venn::bench
