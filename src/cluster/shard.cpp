#include "venn/cluster/shard.h"

#include "venn/core/digest.h"

namespace venn::cluster {

std::string id_for(std::string_view text) {
  constexpr size_t kIdSize = 40;
  std::string id;
  while (id.size() < kIdSize) id += digest_of(id + std::string(text));
  return id.substr(0, kIdSize);
}

std::string to_string(const Address& address) {
  return address.host + ':' + std::to_string(address.port);
}

}  // namespace venn::cluster
