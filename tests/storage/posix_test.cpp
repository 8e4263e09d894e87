#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

#include "storage/node.h"
#include "venn/platform/posix_background.h"
#include "venn/platform/posix_file_system.h"
#include "venn/storage/staged_file.h"

namespace venn::test {
namespace {

class Posix : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string path(std::string_view name) const { return path_in(folder, name); }
  std::string read(std::string_view name) {
    const auto file = files.open(path(name));
    std::string bytes(file->size() + 1, '\0');
    bytes.resize(file->read(0, bytes));
    return bytes;
  }

  Background::Failure run_child(File& output, const Background::Work& work) {
    background.start_child(output, work);
    while (true) {
      if (const auto failure = background.collect_child()) return *failure;
      std::this_thread::yield();
    }
  }

  std::string folder = testing::TempDir() + "venn-XXXXXX";
  PosixFileSystem files;
  PosixBackground background;
};

TEST_F(Posix, ReplacingAFileKeepsItsPermissions) {
  using std::filesystem::perms;
  replace_file(files, path("f"), "old");
  std::filesystem::permissions(path("f"), perms::owner_read | perms::group_write);
  replace_file(files, path("f"), "new");
  EXPECT_EQ(std::filesystem::status(path("f")).permissions(),
            perms::owner_read | perms::group_write);
  EXPECT_EQ(read("f"), "new");
  EXPECT_EQ(files.list(folder), Words{"f"});
}

TEST_F(Posix, ALockFollowsItsFileAndEndsWithIt) {
  auto file = files.create(path("a"), "");
  EXPECT_EQ(files.create(path("a"), ""), nullptr);
  files.rename(path("a"), path("b"), IfExists::kFail);
  EXPECT_EQ(files.open_locked(path("a")), nullptr);
  EXPECT_THROW(files.open_locked(path("b")), FileInUse);
  file.reset();
  EXPECT_NE(files.open_locked(path("b")), nullptr);
}

TEST_F(Posix, AppendingContinuesFromACut) {
  const auto file = files.create(path("f"), "");
  file->append("kept, torn");
  file->truncate(6);
  file->append("more");
  EXPECT_EQ(read("f"), "kept, more");
}

TEST_F(Posix, ErrorsNameThePathAndTheCause) {
  replace_file(files, path("a"), "a");
  replace_file(files, path("b"), "b");
  EXPECT_THAT(error_of([&] { files.rename(path("a"), path("b"), IfExists::kFail); }),
              HasSubstr("/b\": File exists"));
  EXPECT_THAT(error_of([&] { replace_file(files, path("missing/f"), ""); }),
              HasSubstr("/missing\": No such file"));
  EXPECT_THAT(files.list(path("missing")), IsEmpty());
}

TEST_F(Posix, AChildKeepsOnlyItsOutput) {
  const auto before = files.create(path("before"), "");
  const auto output = files.create(path("output"), "");
  const auto after = files.create(path("after"), "");
  const auto report_open_files = [&] {
    for (const File* file : {before.get(), after.get()})
      output->append(::fcntl(file->descriptor(), F_GETFD) < 0 ? "closed " : "open ");
  };
  EXPECT_EQ(run_child(*output, report_open_files), "");
  EXPECT_EQ(read("output"), "closed closed ");
}

TEST_F(Posix, AChildsFailureReachesItsParent) {
  const auto output = files.create(path("output"), "");
  EXPECT_EQ(run_child(*output, [] { throw StorageError("the cause"); }), "the cause");
  const auto handler = std::signal(SIGTERM, [](int) {});
  EXPECT_THAT(run_child(*output, [] { std::raise(SIGTERM); }), HasSubstr("signal 15"));
  std::signal(SIGTERM, handler);
}

TEST_F(Posix, AKilledChildLeavesNothingToCollect) {
  const auto output = files.create(path("output"), "");
  background.start_child(*output, [] { std::this_thread::sleep_for(std::chrono::minutes(1)); });
  EXPECT_EQ(background.collect_child(), std::nullopt);
  background.kill_child();
  EXPECT_EQ(run_child(*output, [] {}), "");
}

TEST_F(Posix, TheThreadWorksInOrderAndPassesOnErrors) {
  std::thread::id worker;
  background.run_on_thread([&] { worker = std::this_thread::get_id(); });
  EXPECT_THROW(background.run_on_thread([] { throw StorageError("failed"); }).get(), StorageError);
  EXPECT_NE(worker, std::thread::id());
  EXPECT_NE(worker, std::this_thread::get_id());
}

}  // namespace
}  // namespace venn::test
