// Starts from folders that hold the input as a log's tail, as a frame, as Redis's log and as its
// manifest. A refusal must change no file, and a second start must replay what the first did.
#include <optional>
#include <string>

#include "fuzz/property.h"
#include "support/fake_background.h"
#include "support/fake_file_system.h"
#include "support/world.h"
#include "venn/resp/request_parser.h"
#include "venn/storage/persistence.h"

namespace venn::test {
namespace {

using Image = FakeFileSystem::Image;

constexpr const char* kLog = "appendonly.aof";

// The commands that were replayed, or nothing if the start was refused.
std::optional<std::string> start_from(FakeFileSystem& disk) {
  World world;
  Config config;
  config.appendonly = true;
  FakeBackground background;
  Keyspace keyspace(world.environment(), config.set_limits, 2);
  Persistence persistence(config, keyspace, disk, background, world.log);
  std::string replayed;
  try {
    persistence.load([&](Texts command) {
      require(!command.empty(), "a command has a name");
      encode_request(replayed, command);
    });
  } catch (const StorageError&) {
    return {};
  }
  return replayed;
}

void check_folder(const Image& image, bool is_venns) {
  FakeFileSystem disk(image);
  const auto first = start_from(disk);
  if (!first) {
    require(disk.image() == image, "a refusal changes no file");
    return;
  }
  // What Redis's log held has gone into the base of a new one.
  require(start_from(disk) == (is_venns ? *first : ""), "a second start finds the same");
}

std::string empty_log() {
  FakeFileSystem disk;
  start_from(disk);
  return disk.contents(kLog);
}

}  // namespace
}  // namespace venn::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace venn::test;
  static const std::string base = empty_log();
  const std::string input(as_text(data, size));
  venn::FrameBuilder frame;
  frame.add(0, input);
  const std::string framed = base + std::string(frame.seal());

  check_folder({{kLog, base + input}}, true);
  check_folder({{kLog, framed}}, true);
  check_folder({{kLog, framed.substr(0, framed.size() - (size / 2))}}, true);
  check_folder({{kLog, input}}, input.starts_with(venn::kLogName));
  check_folder({{"appendonlydir/appendonly.aof.manifest", input}, {"appendonlydir/a", ""}}, false);
  return 0;
}
