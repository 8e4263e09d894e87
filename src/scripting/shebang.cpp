#include "venn/scripting/shebang.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "venn/resp/words.h"
#include "venn/scripting/host.h"

namespace venn::scripting {
namespace {

bool& flag_named(ScriptFlags& flags, std::string_view name) {
  if (name == "no-writes") return flags.no_writes;
  if (name == "allow-oom") return flags.allow_oom;
  if (name == "allow-stale") return flags.allow_stale;
  if (name == "no-cluster") return flags.no_cluster;
  if (name == "allow-cross-slot-keys") return flags.allow_cross_slot_keys;
  throw ScriptError("ERR Unexpected flag in script shebang: " + std::string(name));
}

}  // namespace

ScriptFlags take_shebang(std::string_view& source) {
  if (!source.starts_with("#!")) return {};
  const size_t line_end = source.find('\n');
  if (line_end == std::string_view::npos) throw ScriptError("ERR Invalid script shebang");
  std::string line(source.substr(0, line_end));
  source.remove_prefix(line_end);

  std::vector<std::string_view> words;
  if (!split_words(line, words)) throw ScriptError("ERR Invalid engine in script shebang");
  if (words[0] != "#!lua")
    throw ScriptError("ERR Unexpected engine in script shebang: " + std::string(words[0]));

  constexpr std::string_view kOption = "flags=";
  ScriptFlags flags{.declared = true};
  for (const std::string_view word : Texts(words).subspan(1)) {
    if (!word.starts_with(kOption))
      throw ScriptError("ERR Unknown lua shebang option: " + std::string(word));
    for (const auto name : std::views::split(word.substr(kOption.size()), ','))
      flag_named(flags, {name.begin(), name.end()}) = true;
  }
  return flags;
}

}  // namespace venn::scripting
