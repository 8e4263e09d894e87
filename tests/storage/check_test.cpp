#include "venn/storage/check.h"

#include "storage/node.h"

namespace venn::test {
namespace {

// A log of three frames, and a snapshot of the same data.
class Check : public ::testing::Test {
 protected:
  Check() {
    writer.load();
    for (const char* member : {"a", "b", "c"}) {
      frame_starts.push_back(writer.disk.contents(kLog).size());
      writer.add("s", member);
    }
    writer.persistence.save();
  }

  Finding check(const std::string& bytes) {
    FakeFileSystem disk({{"file", bytes}});
    return check_file(*disk.open("file"), "it", writer.keyspace.shared().sets);
  }

  Node writer{with_log()};
  std::vector<uint64_t> frame_starts;
};

TEST_F(Check, CountsWhatSoundFilesHold) {
  EXPECT_EQ(check(writer.disk.contents(kLog)).description,
            "it is a sound log of 0 keys, and then 4 commands");
  EXPECT_EQ(check(writer.disk.contents(kDump)).description, "it is a sound snapshot of 1 key");
}

TEST_F(Check, FindsDamageInAnyByteAndTheFrameThatHoldsIt) {
  for (const std::string name : {kLog, kDump}) {
    const std::string sound = writer.disk.contents(name);
    for (size_t at = 0; at < sound.size(); ++at) {
      std::string bytes = sound;
      bytes[at] = static_cast<char>(bytes[at] ^ 0x40);
      std::optional<uint64_t> frame;
      for (const uint64_t start : frame_starts) {
        if (name == kLog && start <= at) frame = start;
      }
      const Finding finding = check(bytes);
      EXPECT_FALSE(finding.is_sound) << name << " at " << at;
      EXPECT_EQ(finding.sound_size, frame) << name << " at " << at;
    }
  }
}

TEST_F(Check, OffersNoCutForFilesThatAreNotVennsLog) {
  for (const char* bytes : {"", "*1\r\n$4\r\nPING\r\n", "text"}) {
    EXPECT_FALSE(check(bytes).is_sound);
    EXPECT_EQ(check(bytes).sound_size, std::nullopt);
  }
}

TEST_F(Check, ACutLogLoadsAndItsOriginalIsKept) {
  std::string damaged = writer.disk.contents(kLog);
  damaged[frame_starts[1]] = '\x7f';
  EXPECT_THAT(load_error(with_log(), {{kLog, damaged}}), HasSubstr("venn-check --fix"));
  FakeFileSystem disk({{kLog, damaged}, {"appendonly.aof.damaged", "an earlier one"}});
  const std::string kept = cut_log(disk, *disk.open_locked(kLog), kLog, frame_starts[1]);
  const Image image = disk.image(FakeFileSystem::Survives::kNothing);
  EXPECT_EQ(kept, "appendonly.aof.damaged-2");
  EXPECT_EQ(image.at(kept), damaged);
  EXPECT_EQ(Node(with_log(), image).load().contents(), (Contents{{"0/s", {"a"}}}));
}

TEST_F(Check, ATornTailStopsTheStartOnRequest) {
  const std::string torn = writer.disk.contents(kLog).substr(0, frame_starts[2] + 20);
  EXPECT_EQ(check(torn).sound_size, frame_starts[2]);
  Config strict = with_log();
  strict.aof_load_truncated = false;
  EXPECT_THAT(load_error(strict, {{kLog, torn}}), HasSubstr("aof-load-truncated is no"));
}

}  // namespace
}  // namespace venn::test
