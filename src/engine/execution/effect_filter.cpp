#include "venn/engine/execution/effect_filter.h"

#include <array>

#include "venn/platform/storage_error.h"

namespace venn {

Translation EffectFilter::translate(const Caller& caller, Texts request) {
  Translation translation = translator_.translate(caller.db->index(), request);
  if (translation.action == Translation::Action::kHalt) halt(caller, translation.cause);
  return translation;
}

void EffectFilter::on_failure(const Caller& caller, Texts request, std::string_view error) {
  halt(caller, Translator::describe_failure(request, error));
}

Command& EffectFilter::stand_in() const {
  return *commands_.resolve(std::to_array<std::string_view>({"del"}));
}

void EffectFilter::halt(const Caller& caller, const std::string& cause) {
  if (caller.role == Role::kReplay) throw StorageError(cause);
  upstream_.halt(cause);
}

}  // namespace venn
