#pragma once

#include <type_traits>

#include "venn/commands/instance.h"

namespace venn {

template <typename Part>
Part& part_for(const Call& call) {
  if constexpr (std::is_same_v<std::remove_const_t<Part>, Session>) {
    return call.context.instance.engine.clients.session_of(call.caller);
  } else {
    return call.context.instance.part<Part>();
  }
}

// Calls a function with `first`, and then with the parts of the server that it names.
template <typename Result, typename First, typename... Parts>
Result supply(Result (*function)(First&, Parts&...), First& first, const Call& call) {
  return function(first, part_for<Parts>(call)...);
}

// The row's handler for a function such as `void save(Call&, Persistence&)`. A Session is the
// caller's own.
template <auto kHandler>
auto with_parts(Call& call) -> decltype(supply(kHandler, call, call)) {
  return supply(kHandler, call, call);
}

}  // namespace venn
