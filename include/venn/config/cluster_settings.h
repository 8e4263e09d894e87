#pragma once

#include "venn/config/codec.h"

namespace venn::codec {

// Each line, or CONFIG SET, adds one. One that repeats an earlier one exactly changes nothing.
Codec shards();
Codec sentinels();
// Always 1. Any other number is an ignored directive, which warns.
Codec cluster_databases();
// Text that can stand as a host in CLUSTER NODES and in a redirection, or none.
Codec host(std::string Config::* field);

}  // namespace venn::codec
