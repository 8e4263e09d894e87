#include "venn/server/supervisor.h"

#include <cstdlib>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/local/datagram_protocol.hpp>
#include <fmt/format.h>

#include "venn/core/text.h"

namespace venn {

std::string supervisor_socket(const Config& config) {
  const bool is_wanted =
      config.supervised == Supervisor::kSystemd || config.supervised == Supervisor::kAuto;
  const char* path = std::getenv("NOTIFY_SOCKET");  // NOLINT(concurrency-mt-unsafe): none sets any
  return is_wanted && path != nullptr ? path : "";
}

SupervisorLink::SupervisorLink(const Config& config, Log& log)
    : path_(supervisor_socket(config)), log_(log) {
  if (config.supervised == Supervisor::kSystemd && !is_present())
    log.warning("supervised systemd has no effect without NOTIFY_SOCKET; use Type=notify");
  if (config.supervised == Supervisor::kUpstart)
    log.warning("supervised upstart has no effect. Venn tells only systemd of its readiness.");
}

void SupervisorLink::tell(std::string_view notice) {
  if (!is_present()) return;
  std::string address = path_;
  if (address.starts_with('@')) address[0] = '\0';  // in the abstract namespace
  try {
    asio::io_context unused;
    asio::local::datagram_protocol::socket socket(unused, asio::local::datagram_protocol());
    socket.send_to(asio::buffer(notice), asio::local::datagram_protocol::endpoint(address));
  } catch (const std::system_error& error) {
    log_.warning(
        fmt::format("Cannot notify systemd at {}: {}", quote(path_), error.code().message()));
  }
}

}  // namespace venn
