#include "sample_sets.h"
#include "venn/core/set/set_loader.h"

namespace venn::bench {
namespace {

void insert(benchmark::State& state) {
  const Sample sample(state);
  const Members members = sample.members();
  Value::Ptr value;
  while (state.KeepRunning()) {
    value = Set::make_empty("key");
    for (const std::string_view member : members.texts()) Set(value, context()).add(member);
  }
  report_items(state, sample.size);
  state.counters["bytes_per_member"] =
      static_cast<double>(value->memory_usage()) / static_cast<double>(sample.size);
}
BENCHMARK(insert)->Apply(each_kind_and_size);

void insert_batched(benchmark::State& state) {
  const Sample sample(state);
  const Members members = sample.members();
  while (state.KeepRunning()) benchmark::DoNotOptimize(members.to_set());
  report_items(state, sample.size);
}
BENCHMARK(insert_batched)->Apply(each_kind_and_size);

void lookup(benchmark::State& state) {
  const Sample sample(state);
  const Value::Ptr value = sample.members().to_set();
  const Members asked = sample.overlapping();
  while (state.KeepRunning()) {
    for (const std::string_view member : asked.texts())
      benchmark::DoNotOptimize(SetView(value.get()).contains(member));
  }
  report_items(state, sample.size);
}
BENCHMARK(lookup)->Apply(each_kind_and_size);

void lookup_batched(benchmark::State& state) {
  const Sample sample(state);
  const Value::Ptr value = sample.members().to_set();
  const Members asked = sample.overlapping();
  while (state.KeepRunning()) {
    SetView(value.get()).contains_each(asked.texts(), [](bool present) {
      benchmark::DoNotOptimize(present);
    });
  }
  report_items(state, sample.size);
}
BENCHMARK(lookup_batched)->Apply(each_kind_and_size);

void pick(benchmark::State& state) {
  const Value::Ptr value = Sample(state).members().to_set();
  Random random(1);
  while (state.KeepRunning()) benchmark::DoNotOptimize(SetView(value.get()).pick(random));
  report_items(state, 1);
}
BENCHMARK(pick)->Apply(each_kind_and_size);

// What a writer pays for a job that has pinned its set, the release of the pin included.
void write_after_clone(benchmark::State& state) {
  const Sample sample(state);
  Value::Ptr value = sample.members().to_set();
  const std::string member = member_at(sample.kind, sample.size);
  while (state.KeepRunning()) {
    const Value::Ptr pinned = value->clone("pinned");
    Set set(value, context());
    benchmark::DoNotOptimize(set.add(member) || set.remove(member));
  }
  report_items(state, 1);
}
BENCHMARK(write_after_clone)->Apply(each_kind_and_size);

void load(benchmark::State& state) {
  const Sample sample(state);
  const Members members = sample.members();
  SetLoader loader(context());
  while (state.KeepRunning()) {
    loader.start("key", sample.size);
    for (const std::string_view member : members.texts()) loader.add(member);
    loader.complete();
    benchmark::DoNotOptimize(loader.finish());
  }
  report_items(state, sample.size);
}
BENCHMARK(load)->Apply(each_kind_and_size);

void scan(benchmark::State& state) {
  const Sample sample(state);
  const Value::Ptr value = sample.members().to_set();
  const auto visit = [](std::string_view member) { benchmark::DoNotOptimize(member); };
  while (state.KeepRunning()) {
    uint64_t cursor = 0;
    do {
      cursor = SetView(value.get()).scan_texts(cursor, 100, visit);
    } while (cursor != 0);
  }
  report_items(state, sample.size);
}
BENCHMARK(scan)->Apply(each_kind_and_size);

}  // namespace
}  // namespace venn::bench
