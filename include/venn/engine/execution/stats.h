#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace venn {

// How fast a counter rose between its last two samples.
class Rate {
 public:
  void sample(uint64_t total, int64_t steady_milliseconds) {
    if (sampled_at_ && steady_milliseconds > *sampled_at_) {
      per_second_ = static_cast<double>(total - total_) * 1000 /
                    static_cast<double>(steady_milliseconds - *sampled_at_);
    }
    total_ = total;
    sampled_at_ = steady_milliseconds;
  }
  double per_second() const { return per_second_; }

 private:
  uint64_t total_ = 0;
  std::optional<int64_t> sampled_at_;
  double per_second_ = 0;
};

// What CONFIG RESETSTAT resets, beside the counts kept by each command and by the keyspace.
struct ServerStats {
  // A script can return any error, so the codes are bounded in length and in number.
  void count_error(std::string_view error) {
    constexpr size_t kMaxCodeSize = 30;
    constexpr size_t kMaxCodes = 128;
    const size_t end = error.find_first_of(" \r\n");
    std::string code(end <= kMaxCodeSize ? error.substr(0, end) : "ERR");
    std::ranges::replace_if(code, [](char c) { return c == ':' || c == '#'; }, '_');
    const bool has_room = errors.size() < kMaxCodes || errors.contains(code);
    ++errors[has_room ? code : "ERRORSTATS_OVERFLOW"];
  }
  void sample_rates(int64_t steady_milliseconds) {
    rates.commands.sample(commands, steady_milliseconds);
    rates.bytes_in.sample(bytes_in, steady_milliseconds);
    rates.bytes_out.sample(bytes_out, steady_milliseconds);
    rates.bytes_from_primary.sample(bytes_from_primary, steady_milliseconds);
    rates.bytes_to_replicas.sample(bytes_to_replicas, steady_milliseconds);
  }

  uint64_t connections = 0;
  uint64_t rejected_connections = 0;
  uint64_t commands = 0;
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;
  uint64_t bytes_from_primary = 0;
  uint64_t bytes_to_replicas = 0;
  uint64_t reads = 0;
  uint64_t writes = 0;
  uint64_t failed_effects = 0;  // from a primary or the log
  uint64_t checked_payloads = 0;
  uint64_t input_limit_closes = 0;
  uint64_t output_limit_closes = 0;
  uint64_t evicted_clients = 0;
  struct {
    uint64_t logins = 0;
    uint64_t commands = 0;
    uint64_t keys = 0;
    uint64_t channels = 0;
    uint64_t certificates = 0;
  } denied;
  struct {
    Rate commands;
    Rate bytes_in;
    Rate bytes_out;
    Rate bytes_from_primary;
    Rate bytes_to_replicas;
  } rates;
  size_t peak_memory = 0;
  std::map<std::string, uint64_t> errors;  // by code
};

}  // namespace venn
