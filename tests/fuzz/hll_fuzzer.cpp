// Makes a counter of arbitrary registers, as SET can, and raises some of them.

#include <optional>
#include <string>
#include <vector>

#include <fuzzer/FuzzedDataProvider.h>

#include "fuzz/property.h"
#include "venn/core/hll/counter.h"
#include "venn/core/hll/sparse.h"

using namespace venn;
using namespace venn::hll;
using venn::test::require;

namespace {

std::optional<Registers> registers_of(std::string_view bytes) {
  try {
    check(bytes);
    Registers registers;
    merge(bytes, registers);
    return registers;
  } catch (const Corrupt&) {
    return {};
  }
}

// Chance alone would seldom give a dense counter its size, or sparse runs their total.
std::string make_counter(FuzzedDataProvider& input) {
  const bool dense = input.ConsumeIntegralInRange(0, 7) == 0;
  const auto last_run = input.ConsumeIntegralInRange<unsigned>(0, 255);
  std::string registers = input.ConsumeRemainingBytesAsString();
  if (dense) {
    registers.resize(kDenseSize, static_cast<char>(last_run));
  } else if (last_run != 0) {
    registers += {kEmptySparse[0], static_cast<char>(255 - last_run)};
  }
  return std::string("HYLL") + (dense ? '\0' : '\1') + std::string(11, '\0') + registers;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const auto sparse_max_bytes = input.ConsumeIntegralInRange<size_t>(0, 255);
  std::vector<Observation> observations(input.ConsumeIntegralInRange<size_t>(0, 16));
  for (auto& [index, value] : observations) {
    index = input.ConsumeIntegralInRange<size_t>(0, kRegisterCount - 1);
    value = input.ConsumeIntegralInRange<uint8_t>(1, 40);
  }
  Value::Ptr value = Value::make("key", Encoding::kString, make_counter(input));

  std::optional<Registers> model = registers_of(value->payload());
  try {
    for (const Observation observation : observations) {
      const bool rose = Counter(value, sparse_max_bytes).raise(observation);
      if (!model) continue;
      require(rose == ((*model)[observation.index] < observation.value), "a rise is reported");
      model->raise(observation);
    }
  } catch (const Corrupt&) {
    require(!model, "a sound counter is never called corrupt");
  }
  require(registers_of(value->payload()) == model, "the registers follow the model");
  require(!model || model->estimate() <= INT64_MAX, "a count fits a reply");
  return 0;
}
