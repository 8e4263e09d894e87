#pragma once

#include <memory>

#include "venn/config/config.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace venn {

// Writes lines in Redis's format, which log shippers and Testcontainers know.
class ServerLog final : public Log {
 public:
  // Throws if the file cannot be opened.
  explicit ServerLog(const Config& config);

  void write(LogLevel level, std::string_view message) override;

 private:
  const Config& config_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace venn
