#pragma once

#include <string>
#include <string_view>

#include "venn/config/config.h"

namespace venn {

// systemd's socket for notices, if `supervised` asks for that and there is one. Otherwise empty.
std::string supervisor_socket(const Config& config);

// Tells systemd how the server is doing, if it is listening.
class SupervisorLink {
 public:
  SupervisorLink(const Config& config, Log& log);

  bool is_present() const { return !path_.empty(); }
  // Takes lines such as READY=1.
  void tell(std::string_view notice);

 private:
  std::string path_;
  Log& log_;
};

}  // namespace venn
