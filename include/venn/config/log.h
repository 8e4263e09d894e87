#pragma once

#include <cstdint>
#include <string_view>

namespace venn {

enum class LogLevel : uint8_t { kDebug, kVerbose, kNotice, kWarning, kNothing };

// Takes one line at a time. Text that came from a client or a file goes through `quote` first.
class Log {
 public:
  virtual ~Log() = default;
  virtual void write(LogLevel level, std::string_view message) = 0;

  void verbose(std::string_view message) { write(LogLevel::kVerbose, message); }
  void notice(std::string_view message) { write(LogLevel::kNotice, message); }
  void warning(std::string_view message) { write(LogLevel::kWarning, message); }
};

}  // namespace venn
