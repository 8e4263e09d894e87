// Form feeds divide the input into a file, a file that it can include as "a", and flags.

#include <algorithm>

#include "config/fake_files.h"
#include "fuzz/property.h"
#include "venn/config/rewrite.h"

using namespace venn;
using namespace venn::test;

namespace {

// Bytes from 128 up stand for the names in the table, so no dictionary has to list them.
std::vector<std::string> spell_out(std::string_view input) {
  std::vector<std::string> parts(1);
  for (const char c : input) {
    if (const size_t row = static_cast<uint8_t>(c) - 128U; row < settings().size()) {
      parts.back() += settings()[row].name;
    } else if (c == '\f') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  parts.resize(std::max<size_t>(parts.size(), 2));
  return parts;
}

// An include with a pattern, even an escaped one, would search the real file system.
bool may_search_files(std::string_view input) {
  constexpr std::array kSigns = {"*", "?", "[", "\\x2", "\\x3", "\\x5"};
  return std::ranges::any_of(
      kSigns, [&](const char* sign) { return input.find(sign) != std::string_view::npos; });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (may_search_files(as_text(data, size))) return 0;
  const std::vector<std::string> parts = spell_out(as_text(data, size));
  std::vector<std::string_view> arguments = {"venn.conf"};
  arguments.insert(arguments.end(), parts.begin() + 2, parts.end());
  Config config;
  try {
    config = load_config(arguments, {{"venn.conf", parts[0]}, {"a", parts[1]}});
  } catch (const ConfigError&) {
    return 0;
  }

  Config copy;
  for (const Setting& setting : settings()) {
    // The one list that holds free text, and that CONFIG SET cannot change.
    if (setting.name == "replicaof")
      copy.replicaof = config.replicaof;
    else
      setting.set(copy, std::array<std::string_view, 1>{setting.get(config)});
  }
  require(differences(config, copy).empty(), "CONFIG SET takes what CONFIG GET shows");

  const Files included = {{"a", parts[1]}};
  config.included.clear();  // a flag may have included the file, and flags are not given again
  const std::string rewritten = rewrite_config(parts[0], config, reader_of(included));
  require(differences(load_text(rewritten, included), config).empty(),
          "a rewritten file yields the settings");
  require(rewrite_config(rewritten, config, reader_of(included)) == rewritten,
          "a second rewrite changes nothing");
  return 0;
}
