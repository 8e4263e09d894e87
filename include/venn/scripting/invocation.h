#pragma once

#include "venn/resp/reply.h"
#include "venn/scripting/host.h"

namespace venn::scripting {

// One run of a script.
struct Invocation {
  Texts keys;
  Texts arguments;
  Host& host;
  Reply& reply;
  size_t memory_limit;
  // Before version 7, Redis could log a script in place of its effects. Each run then drew the
  // same random numbers.
  bool is_replayed = false;
};

}  // namespace venn::scripting
