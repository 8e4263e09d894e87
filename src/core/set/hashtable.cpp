#include "venn/core/set/hashtable.h"

#include <vector>

namespace venn {

void Hashtable::insert_all(Texts members) {
  constexpr size_t kFewestWorthABatch = 64;
  constexpr size_t kMostInABatch = 4096;  // which sort in cache
  if (members.size() < kFewestWorthABatch) {
    probe_each(members, [&](const Probe& each) { insert(each); }, true);
    return;
  }
  std::vector<std::string_view> texts;
  while (!members.empty()) {
    const Texts batch = members.first(std::min(members.size(), kMostInABatch));
    members = members.subspan(batch.size());
    texts.clear();
    for (const std::string_view each : batch) {
      if (!parse_integer(each)) texts.push_back(each);
    }
    strings_.insert_all(texts);
    if (texts.size() == batch.size()) continue;
    probe_each(batch, [&](const Probe& each) {
      if (each.is_id) insert(each);
    });
  }
}

}  // namespace venn
