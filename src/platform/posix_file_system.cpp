#include "venn/platform/posix_file_system.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "venn/core/text.h"
#include "venn/platform/storage_error.h"

namespace venn {
namespace {

[[noreturn]] void fail_on_path(std::string_view verb, const std::string& path, int error = errno) {
  throw StorageError(
      fmt::format("Cannot {} {}: {}", verb, quote(path), std::generic_category().message(error)));
}

// It does not know its name, which a rename may change: callers say which file failed.
class PosixFile : public File {
 public:
  explicit PosixFile(int descriptor) : descriptor_(descriptor) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  size_t read(uint64_t offset, std::span<char> bytes) override {
    size_t done = 0;
    while (done < bytes.size()) {
      const size_t count = checked([&] {
        return ::pread(descriptor_, &bytes[done], bytes.size() - done,
                       static_cast<off_t>(offset + done));
      });
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      bytes.remove_prefix(
          checked([&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
    }
  }

  uint64_t size() override { return static_cast<uint64_t>(status().st_size); }
  void truncate(uint64_t size) override {
    checked([&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); });
  }
  void sync() override {
    checked([&] { return ::fdatasync(descriptor_); });
  }
  int descriptor() const override { return descriptor_; }

  // False if another holds the lock.
  bool lock(const std::string& path) const {
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) fail_on_path("lock", path);
    return false;
  }

  // Between opening and locking, the lock's last holder may have replaced or removed the file.
  bool is_at(const std::string& path) const {
    struct stat named{};
    const struct stat own = status();
    return ::stat(path.c_str(), &named) == 0 && named.st_dev == own.st_dev &&
           named.st_ino == own.st_ino;
  }

 private:
  template <typename SystemCall>
  static size_t checked(SystemCall call) {
    while (true) {
      if (const auto result = call(); result >= 0) return static_cast<size_t>(result);
      if (errno != EINTR) throw StorageError(std::generic_category().message(errno));
    }
  }

  struct stat status() const {
    struct stat result{};
    checked([&] { return ::fstat(descriptor_, &result); });
    return result;
  }

  int descriptor_;
};

std::unique_ptr<PosixFile> open_if_present(const std::string& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC);
  if (descriptor >= 0) return std::make_unique<PosixFile>(descriptor);
  if (errno != ENOENT) fail_on_path("open", path);
  return nullptr;
}

}  // namespace

std::unique_ptr<File> PosixFileSystem::open(const std::string& path) {
  return open_if_present(path, O_RDONLY);
}

std::unique_ptr<File> PosixFileSystem::open_locked(const std::string& path) {
  while (auto file = open_if_present(path, O_RDWR | O_APPEND)) {
    if (!file->lock(path)) throw FileInUse(quote(path) + " is in use by another server");
    if (file->is_at(path)) return file;
  }
  return nullptr;
}

std::unique_ptr<File> PosixFileSystem::create(const std::string& path, const std::string& model) {
  struct stat modelled{};
  const bool has_model = ::stat(model.c_str(), &modelled) == 0;
  const mode_t mode = has_model ? modelled.st_mode & 0777U : 0666U;
  const int descriptor =
      ::open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0 && errno == EEXIST) return nullptr;
  if (descriptor < 0) fail_on_path("create a file in", folder_of(path));
  auto file = std::make_unique<PosixFile>(descriptor);
  // This only gives back what the umask took, so a file system may refuse it without harm.
  if (has_model) ::fchmod(descriptor, mode);
  if (!file->lock(path) || !file->is_at(path)) return nullptr;
  return file;
}

bool PosixFileSystem::exists(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return true;
  if (errno != ENOENT) fail_on_path("look for", path);
  return false;
}

std::vector<std::string> PosixFileSystem::list(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    fail_on_path("list", folder, error.value());
  return names;
}

void PosixFileSystem::rename(const std::string& from, const std::string& to, IfExists if_exists) {
  if (if_exists == IfExists::kFail) {
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
    // Network and shared-folder file systems lack that flag, and get a check that is not atomic.
    if (exists(to)) fail_on_path("create", to, EEXIST);
  }
  if (::rename(from.c_str(), to.c_str()) != 0) fail_on_path("rename a file to", to);
}

void PosixFileSystem::remove(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail_on_path("remove", path);
}

void PosixFileSystem::sync_folder(const std::string& folder) {
  const auto opened = open_if_present(folder, O_RDONLY | O_DIRECTORY);
  if (!opened) fail_on_path("sync", folder, ENOENT);
  // EINVAL means that this file system has no such operation.
  if (::fsync(opened->descriptor()) != 0 && errno != EINVAL) fail_on_path("sync", folder);
}

}  // namespace venn
