#include <filesystem>
#include <fstream>
#include <optional>
#include <set>

#include <gtest/gtest.h>

#include "support/test_server.h"

namespace venn::test {
namespace {

bool has_no_order(const std::string& request) {
  const std::set<std::string> names = {"SMEMBERS", "SINTER",      "SUNION", "SDIFF", "SSCAN",
                                       "SPOP",     "SRANDMEMBER", "SQUERY", "KEYS"};
  const bool is_page =
      request.starts_with("SQUERY") &&
      (request.find(" BY ") != std::string::npos || request.find(" OFFSET ") != std::string::npos);
  return !is_page && names.contains(request.substr(0, request.find(' ')));
}

// Returns the number of requests that it checked.
int run_cases(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::optional<TestServer> server;
  std::optional<Client> client;
  int checked = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("## ")) {
      client.reset();
      client.emplace(server.emplace());
    }
    const size_t arrow = line.find(" => ");
    if (line.starts_with('#') || arrow == std::string::npos || !client) continue;
    const std::string request = line.substr(0, arrow);
    const Answer answer = client->ask(request);
    EXPECT_EQ(answer.type == '%' ? "%[...]" : answer.show(has_no_order(request)),
              line.substr(arrow + 4))
        << path.filename() << ": " << request;
    ++checked;
  }
  return checked;
}

TEST(Cases, GetTheRecordedReplies) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(VENN_SOURCE_DIR "/tests/commands/cases")) {
    EXPECT_GT(run_cases(entry.path()), 0) << entry.path();
    ++files;
  }
  EXPECT_GE(files, 4);
}

}  // namespace
}  // namespace venn::test
