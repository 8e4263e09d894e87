#pragma once

#include <cstdint>
#include <string_view>

namespace venn {

// A connection to another server, as replication sees it. Sessions supply these, and so do tests.
class PeerConnection {
 public:
  virtual ~PeerConnection() = default;

  virtual std::string_view address() const = 0;
  virtual bool is_open() const = 0;
  // When the other end last sent something, in steady milliseconds.
  virtual int64_t heard_at() const = 0;
  virtual size_t unsent() const = 0;
  virtual size_t memory_usage() const = 0;

  virtual void send(std::string_view bytes) = 0;
  // Closes the link if the other end may not fall this many bytes behind.
  virtual void enforce_limit(size_t backlog) = 0;
  // These only mark the link. Its owner destroys it later.
  // A primary's stays open until what has arrived on it is applied, unless it is aborted.
  virtual void close() = 0;
  virtual void abort() = 0;
  virtual void close_after_sending() = 0;
};

}  // namespace venn
