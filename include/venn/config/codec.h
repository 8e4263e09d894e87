#pragma once

#include <functional>
#include <string>
#include <vector>

#include "venn/config/config.h"
#include "venn/core/text.h"

namespace venn {

using Words = std::vector<std::string>;

inline constexpr std::string_view kEntrySeparator = ",";

// How one setting's value is read from words and written as words. `parse` throws ConfigError.
struct Codec {
  std::function<void(Config&, Texts)> parse;
  std::function<Words(const Config&)> format;
  // A list takes any number of words, which CONFIG SET gives as one string.
  bool is_list = false;
  // Its entries add up, a line each. As one value, they have kEntrySeparator between them.
  bool has_line_per_entry = false;
};

int64_t parse_bounded(std::string_view text, int64_t least, int64_t most);
// Takes a unit: k, m and g count in thousands, and kb, mb and gb in 1,024s.
int64_t parse_bytes(std::string_view text, int64_t least, int64_t most);
size_t parse_choice(std::string_view text, const std::vector<std::string_view>& names);
std::string_view only_word(Texts words);

namespace codec {

Codec integer(int64_t Config::* field, int64_t least, int64_t most = INT32_MAX);
Codec bytes(int64_t Config::* field, int64_t least, int64_t most = INT64_MAX);
// A percentage, such as 10%, is stored as a negative number.
Codec bytes_or_percentage(int64_t Config::* field);
Codec set_limit(int64_t SetLimits::* field);
Codec yes_no(bool Config::* field);
Codec text(std::string Config::* field);
Codec file_name(std::string Config::* field);
Codec port();
Codec permissions();
Codec bind_addresses();
Codec save_points();
Codec output_limits();
Codec primary_address();
Codec signal_shutdown(SignalShutdown Config::* field);
Codec percentiles(std::vector<double> Config::* field);

// `names` are in the order of the enumeration.
template <typename Enum>
Codec choice(Enum Config::* field, const std::vector<std::string_view>& names) {
  return {[=](Config& config, Texts words) {
            config.*field = static_cast<Enum>(parse_choice(only_word(words), names));
          },
          [=](const Config& config) {
            return Words{std::string(names[static_cast<size_t>(config.*field)])};
          }};
}

}  // namespace codec
}  // namespace venn
