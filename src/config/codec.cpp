#include "venn/config/codec.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace venn {
namespace {

int64_t within(int64_t number, int64_t least, int64_t most) {
  if (number >= least && number <= most) return number;
  throw ConfigError(fmt::format("argument must be between {} and {} inclusive", least, most));
}

[[noreturn]] void wrong_word_count() { throw ConfigError("wrong number of arguments"); }

}  // namespace

int64_t parse_bounded(std::string_view text, int64_t least, int64_t most) {
  const auto number = parse_integer(text);
  if (!number) throw ConfigError("argument couldn't be parsed into an integer");
  return within(*number, least, most);
}

int64_t parse_bytes(std::string_view text, int64_t least, int64_t most) {
  using Unit = std::pair<std::string_view, int64_t>;
  constexpr auto kUnits = std::to_array<Unit>({{"", 1},
                                               {"b", 1},
                                               {"k", 1000},
                                               {"kb", 1024},
                                               {"m", 1'000'000},
                                               {"mb", kMebibyte},
                                               {"g", 1'000'000'000},
                                               {"gb", kGibibyte}});
  int64_t count = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  for (const auto& [name, size] : kUnits) {
    if (error == std::errc() && count >= 0 && count <= INT64_MAX / size &&
        is_word({unit, text.data() + text.size()}, name)) {
      return within(count * size, least, most);
    }
  }
  throw ConfigError("argument must be a memory value");
}

size_t parse_choice(std::string_view text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, lowercase(text),
                                       [](std::string_view name) { return lowercase(name); });
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  throw ConfigError(
      fmt::format("argument(s) must be one of the following: {}", fmt::join(names, ", ")));
}

std::string_view only_word(Texts words) {
  if (words.size() != 1) wrong_word_count();
  return words[0];
}

namespace codec {

Codec integer(int64_t Config::* field, int64_t least, int64_t most) {
  return {[=](Config& config, Texts words) {
            config.*field = parse_bounded(only_word(words), least, most);
          },
          [=](const Config& config) { return Words{std::to_string(config.*field)}; }};
}

Codec bytes(int64_t Config::* field, int64_t least, int64_t most) {
  return {[=](Config& config, Texts words) {
            config.*field = parse_bytes(only_word(words), least, most);
          },
          integer(field, least, most).format};
}

Codec bytes_or_percentage(int64_t Config::* field) {
  return {[=](Config& config, Texts words) {
            const std::string_view word = only_word(words);
            config.*field = word.ends_with('%')
                                ? -parse_bounded(word.substr(0, word.size() - 1), 0, 100)
                                : parse_bytes(word, 0, INT64_MAX);
          },
          [=](const Config& config) {
            const int64_t value = config.*field;
            return Words{value < 0 ? fmt::format("{}%", -value) : std::to_string(value)};
          }};
}

Codec set_limit(int64_t SetLimits::* field) {
  return {[=](Config& config, Texts words) {
            config.set_limits.*field = parse_bounded(only_word(words), 0, INT64_MAX);
          },
          [=](const Config& config) { return Words{std::to_string(config.set_limits.*field)}; }};
}

Codec yes_no(bool Config::* field) {
  return {[=](Config& config, Texts words) {
            const std::string_view word = only_word(words);
            if (!is_word(word, "yes") && !is_word(word, "no"))
              throw ConfigError("argument must be 'yes' or 'no'");
            config.*field = is_word(word, "yes");
          },
          [=](const Config& config) { return Words{config.*field ? "yes" : "no"}; }};
}

Codec text(std::string Config::* field) {
  return {[=](Config& config, Texts words) { config.*field = only_word(words); },
          [=](const Config& config) { return Words{config.*field}; }};
}

Codec file_name(std::string Config::* field) {
  return {
      [=](Config& config, Texts words) {
        const std::string_view name = only_word(words);
        const auto ends_a_name = [](char c) { return c == '/' || c == '\0'; };
        if (name.empty() || name == "." || name == ".." || std::ranges::any_of(name, ends_a_name))
          throw ConfigError("argument must be a file name, not a path");
        config.*field = name;
      },
      text(field).format};
}

Codec port() {
  return {
      [](Config& config, Texts words) {
        config.port = is_word(only_word(words), "auto") ? Config::kAnyFreePort
                                                        : parse_bounded(words[0], 0, UINT16_MAX);
      },
      [](const Config& config) {
        return Words{config.port == Config::kAnyFreePort ? "auto" : std::to_string(config.port)};
      }};
}

Codec permissions() {
  return {[](Config& config, Texts words) {
            const std::string_view octal = only_word(words);
            int64_t mode = -1;
            const char* end = octal.data() + octal.size();
            if (std::from_chars(octal.data(), end, mode, 8).ptr != end || mode < 0 || mode > 0777) {
              throw ConfigError("argument must be an octal mode, from 0 to 777");
            }
            config.unixsocketperm = mode;
          },
          [](const Config& config) { return Words{fmt::format("{:o}", config.unixsocketperm)}; }};
}

Codec bind_addresses() {
  return {[](Config& config, Texts words) {
            // CONFIG GET and the file could not tell such an address from a list of them.
            const auto splits = [](char c) { return is_space(c) || c == '"' || c == '\''; };
            for (const std::string_view word : words) {
              if (std::ranges::any_of(word, splits))
                throw ConfigError("an address cannot hold spaces or quotes");
            }
            config.bind.assign(words.begin(), words.end());
            std::erase(config.bind, "");
          },
          [](const Config& config) { return config.bind; }, true};
}

Codec save_points() {
  return {
      [](Config& config, Texts words) {
        if (words.size() % 2 != 0) throw ConfigError("Invalid save parameters");
        config.save.clear();
        for (size_t i = 0; i < words.size(); i += 2) {
          config.save.push_back(
              {parse_bounded(words[i], 1, INT32_MAX), parse_bounded(words[i + 1], 0, INT64_MAX)});
        }
      },
      [](const Config& config) {
        Words words;
        for (const SavePoint& point : config.save)
          words.insert(words.end(), {std::to_string(point.seconds), std::to_string(point.changes)});
        return words;
      },
      true};
}

Codec output_limits() {
  static constexpr std::array kClasses = {&Config::normal_output, &Config::replica_output,
                                          &Config::pubsub_output, &Config::replica_output};
  const std::vector<std::string_view> names = {"normal", "slave", "pubsub", "replica"};
  return {[=](Config& config, Texts words) {
            if (words.empty() || words.size() % 4 != 0) wrong_word_count();
            for (; !words.empty(); words = words.subspan(4)) {
              config.*kClasses[parse_choice(words[0], names)] = {
                  parse_bytes(words[1], 0, INT64_MAX), parse_bytes(words[2], 0, INT64_MAX),
                  parse_bounded(words[3], 0, INT32_MAX)};
            }
          },
          [=](const Config& config) {
            Words words;
            for (size_t i = 0; i < 3; ++i) {
              const OutputLimit& limit = config.*kClasses[i];
              words.insert(words.end(),
                           {std::string(names[i]), std::to_string(limit.hard),
                            std::to_string(limit.soft), std::to_string(limit.soft_seconds)});
            }
            return words;
          },
          true};
}

Codec primary_address() {
  return {[](Config& config, Texts words) {
            if (!words.empty() && words.size() != 2) wrong_word_count();
            config.replicaof.reset();
            if (words.empty() || (is_word(words[0], "no") && is_word(words[1], "one"))) return;
            config.replicaof =
                Address{std::string(words[0]), parse_bounded(words[1], 0, UINT16_MAX)};
          },
          [](const Config& config) {
            return config.replicaof
                       ? Words{config.replicaof->host, std::to_string(config.replicaof->port)}
                       : Words{};
          },
          true};
}

}  // namespace codec
}  // namespace venn
