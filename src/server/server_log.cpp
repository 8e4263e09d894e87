#include "venn/server/server_log.h"

#include <algorithm>

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace venn {
namespace {

spdlog::sink_ptr make_sink(const std::string& path) {
  if (path.empty()) return std::make_shared<spdlog::sinks::stdout_sink_st>();
  return std::make_shared<spdlog::sinks::basic_file_sink_st>(path);
}

}  // namespace

ServerLog::ServerLog(const Config& config)
    : config_(config),
      logger_(std::make_shared<spdlog::logger>("venn", make_sink(config.logfile))) {
  logger_->flush_on(spdlog::level::info);
}

void ServerLog::write(LogLevel level, std::string_view message) {
  constexpr std::string_view kMarks = ".-*#";
  if (level < config_.loglevel) return;
  std::string line(message);
  std::ranges::replace_if(line, [](char c) { return static_cast<uint8_t>(c) < ' '; }, ' ');
  const bool is_replica = role_ != nullptr ? role_->is_replica() : config_.replicaof.has_value();
  logger_->set_pattern(fmt::format("%P:{} %d %b %Y %T.%e {} %v", is_replica ? 'S' : 'M',
                                   kMarks[static_cast<size_t>(level)]));
  logger_->log(spdlog::level::info, spdlog::string_view_t(line));
}

}  // namespace venn
