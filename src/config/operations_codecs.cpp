// The values of the settings that concern signals and statistics.
#include <charconv>

#include <fmt/format.h>

#include "venn/config/codec.h"

namespace venn {
namespace {

SignalShutdown parse_signal_shutdown(Texts words) {
  const std::vector<std::string_view> names = {"default", "save", "nosave", "now", "force"};
  if (words.empty()) parse_choice("", names);
  SignalShutdown manner;
  for (const std::string_view word : words) {
    const std::string_view name = names[parse_choice(word, names)];
    manner.is_immediate |= name == "now";
    manner.is_forced |= name == "force";
    if (name != "save" && name != "nosave") continue;
    if (manner.saves == (name != "save"))
      throw ConfigError("shutdown options SAVE and NOSAVE can't be used simultaneously");
    manner.saves = name == "save";
  }
  return manner;
}

Words format_signal_shutdown(const SignalShutdown& manner) {
  Words words;
  if (manner.saves) words.emplace_back(*manner.saves ? "save" : "nosave");
  if (manner.is_immediate) words.emplace_back("now");
  if (manner.is_forced) words.emplace_back("force");
  return words.empty() ? Words{"default"} : words;
}

double parse_percentile(std::string_view word) {
  double percent = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, percent);
  if (error != std::errc() || stop != end)
    throw ConfigError("Invalid latency-tracking-info-percentiles parameters");
  if (percent >= 0 && percent <= 100) return percent;
  throw ConfigError("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
}

}  // namespace

Codec codec::signal_shutdown(SignalShutdown Config::* field) {
  return {[=](Config& config, Texts words) { config.*field = parse_signal_shutdown(words); },
          [=](const Config& config) { return format_signal_shutdown(config.*field); }, true};
}

Codec codec::percentiles(std::vector<double> Config::* field) {
  return {[=](Config& config, Texts words) {
            (config.*field).clear();
            for (const std::string_view word : words)
              (config.*field).push_back(parse_percentile(word));
          },
          [=](const Config& config) {
            Words words;
            for (const double percent : config.*field) words.push_back(fmt::format("{}", percent));
            return words;
          },
          true};
}

}  // namespace venn
