// A payload of either width is refused, or gives a sound table that survives a round trip.

#include "core/roaring/roaring_support.h"
#include "fuzz/property.h"

using namespace venn;
using namespace venn::test;

namespace {

void check_payload(std::string_view payload, roaring::Width width) {
  IdTable table;
  try {
    table = from_roaring(payload, width);
  } catch (const roaring::Error&) {
    return;
  }
  const IdTable again = from_roaring(to_roaring(table, width), width);
  require(again.size() == table.size(), "a round trip keeps the size");
  size_t seen = 0;
  uint64_t previous = 0;
  const bool saw_all = table.visit_from(0, [&](uint64_t id) {
    require(seen == 0 || id > previous, "ids ascend");
    require(table.contains(id) && again.contains(id), "each id is found");
    previous = id;
    return ++seen < 5000;
  });
  require(!saw_all || seen == table.size(), "the size is the number of ids");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view payload(reinterpret_cast<const char*>(data), size);
  check_payload(payload, roaring::Width::k32);
  check_payload(payload, roaring::Width::k64);
  return 0;
}
