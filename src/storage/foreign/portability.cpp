#include "venn/storage/foreign/portability.h"

#include <algorithm>

#include "venn/storage/foreign/write_options.h"
#include "venn/storage/rdb/format.h"

namespace venn {
namespace {

constexpr uint16_t kRedis7Version = 10;

// Each of the two refuses the other's versions after 11.
void narrow_to_payload(Reach& reach, std::string_view payload) {
  const uint16_t version = payload_version(payload);
  reach.redis7 = version <= kRedis7Version;
  if (version >= rdb::kVennVersion) {
    reach = kOnlyVenn;
  } else if (version >= rdb::kFirstValkeyVersion) {
    reach.redis = false;
  } else if (version > rdb::kLastCommonVersion) {
    reach.valkey = false;
  }
}

bool is_classic_bit_operation(std::string_view name) {
  return is_word(name, "and") || is_word(name, "or") || is_word(name, "xor") ||
         is_word(name, "not");
}

bool aggregates_by_count(Texts request) {
  const auto keys = static_cast<size_t>(parse_integer(request[2]).value_or(0));
  const Texts options = request.subspan(3 + std::min(keys, request.size() - 3));
  return std::ranges::any_of(options, [](std::string_view word) { return is_word(word, "count"); });
}

}  // namespace

Reach reach_of(Texts request) {
  const WriteKind* kind = find_write_kind(request[0]);
  if (kind == nullptr) return kOnlyVenn;
  Reach reach = kind->reach;
  if (request.size() <= 3) return reach;
  if (kind->meaning == Meaning::kRestores || kind->meaning == Meaning::kRestoresAsking)
    narrow_to_payload(reach, request[3]);
  if (kind->meaning == Meaning::kSet) {
    const std::string_view comparison = SetOptionWords(request.subspan(3)).comparison;
    reach.redis7 = comparison.empty();
    reach.valkey = comparison.empty() || is_word(comparison, "ifeq");
  }
  if (kind->name == "zunionstore" || kind->name == "zinterstore")
    reach.redis7 = reach.valkey = !aggregates_by_count(request);
  if (kind->name == "bitop") reach.redis7 = reach.valkey = is_classic_bit_operation(request[1]);
  return reach;
}

}  // namespace venn
