#include "venn/scripting/scripts.h"

#include "venn/scripting/interpreter.h"

namespace venn::scripting {
namespace {

// Bytecode and its line numbers come to about the size of the source.
size_t weight_of(std::string_view source) { return source.size() + 512; }

}  // namespace

Scripts::Scripts(const Hasher& hasher, DeprecatedApi deprecated)
    : deprecated_(deprecated), by_sha_(hasher) {}
Scripts::~Scripts() = default;

const Script& Scripts::add(std::string_view source, bool keep, size_t memory_limit) {
  const Sha1 sha = sha1_of(source);
  if (const Script* known = find(text_of(sha))) {
    if (keep && !known->is_kept) {
      kept_.splice(kept_.end(), passing_, std::prev(passing_.end()));
      kept_.back().is_kept = true;
    }
    return *known;
  }

  const size_t weight = weight_of(source);
  const size_t max_weight = memory_limit / 4;
  const ScriptFlags flags = take_shebang(source);
  while (weight <= max_weight && weight_ + weight > max_weight && !passing_.empty()) evict_oldest();
  if (weight_ + weight > max_weight) {
    throw ScriptError(
        "OOM the script cache would outgrow its quarter of script-memory-limit. SCRIPT FLUSH "
        "empties it.");
  }
  if (!interpreter_) interpreter_ = std::make_unique<Interpreter>(deprecated_);
  const int function = interpreter_->compile(source, memory_limit);
  if (!keep && passing_.size() == kMaxPassing) evict_oldest();

  List& list = keep ? kept_ : passing_;
  list.push_back({sha, flags, function, weight, keep});
  by_sha_.emplace(text_of(sha), std::prev(list.end()));
  weight_ += weight;
  return list.back();
}

const Script* Scripts::find(std::string_view sha) {
  if (sha.size() != Sha1().size()) return nullptr;
  auto found = by_sha_.find(sha);
  if (found == by_sha_.end()) found = by_sha_.find(lowercase(sha));
  if (found == by_sha_.end()) return nullptr;
  const auto script = found->second;
  if (!script->is_kept) passing_.splice(passing_.end(), passing_, script);
  return &*script;
}

void Scripts::run(const Script& script, const Invocation& invocation) {
  interpreter_->run(script.function, text_of(script.sha), invocation);
}

void Scripts::flush() {
  by_sha_.clear();
  kept_.clear();
  passing_.clear();
  interpreter_.reset();
  weight_ = 0;
}

size_t Scripts::memory_usage() const { return interpreter_ ? interpreter_->memory_usage() : 0; }

void Scripts::evict_oldest() {
  const Script& oldest = passing_.front();
  interpreter_->release(oldest.function);
  weight_ -= oldest.weight;
  by_sha_.erase(by_sha_.find(text_of(oldest.sha)));
  passing_.pop_front();
  ++evicted_;
}

}  // namespace venn::scripting
