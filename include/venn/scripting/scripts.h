#pragma once

#include <list>
#include <memory>
#include <string_view>

#include "venn/db/text_map.h"
#include "venn/scripting/invocation.h"
#include "venn/scripting/sha1.h"
#include "venn/scripting/shebang.h"

namespace venn::scripting {

class Interpreter;

struct Script {
  Sha1 sha;
  ScriptFlags flags;
  int function;
  size_t weight;
  // SCRIPT LOAD promises that a script stays. EVAL does not.
  bool is_kept;
};

// The scripts that the server knows, by their SHA-1. There is no interpreter until the first one
// arrives. Failures are thrown as ScriptError.
class Scripts {
 public:
  // Of the scripts that came by EVAL, the least recently used go once there are more than this.
  static constexpr size_t kMaxPassing = 500;

  Scripts(const Hasher& hasher, DeprecatedApi deprecated);
  ~Scripts();

  // The cache may take a quarter of `memory_limit`. A script lasts until the next `add` or `flush`.
  const Script& add(std::string_view source, bool keep, size_t memory_limit);
  // Takes the SHA-1 in either case. Returns null if there is no such script.
  const Script* find(std::string_view sha);
  void run(const Script& script, const Invocation& invocation);
  void flush();

  size_t size() const { return by_sha_.size(); }
  // The bytes that the cache counts against its limit.
  size_t weight() const { return weight_; }
  uint64_t evicted() const { return evicted_; }
  size_t memory_usage() const;

 private:
  using List = std::list<Script>;

  void evict_oldest();

  DeprecatedApi deprecated_;
  std::unique_ptr<Interpreter> interpreter_;
  List kept_;
  List passing_;  // the most recently used last
  TextMap<List::iterator> by_sha_;
  size_t weight_ = 0;
  uint64_t evicted_ = 0;
};

}  // namespace venn::scripting
