#pragma once

#include <functional>
#include <map>

#include "venn/core/text.h"
#include "venn/platform/file_system.h"
#include "venn/platform/storage_error.h"

namespace venn::test {

// Files in memory, on a disk that knows what has been synced and can fill up or fail.
class FakeFileSystem : public FileSystem {
 public:
  // Contents by path.
  using Image = std::map<std::string, std::string>;
  // How much of what was not synced outlives a power cut.
  enum class Survives : uint8_t { kNothing, kNames, kHalfTheBytes, kZeroedBytes, kEverything };

  FakeFileSystem() = default;
  explicit FakeFileSystem(const Image& image) {
    for (const auto& [path, bytes] : image) put(path, bytes);
  }

  void put(const std::string& path, const std::string& bytes) {
    names_[normal(path)] = synced_names_[normal(path)] = std::make_shared<Node>(Node{bytes, bytes});
  }
  const std::string& contents(const std::string& path) const {
    return names_.at(normal(path))->bytes;
  }

  Image image(Survives survives = Survives::kEverything) const {
    Image image;
    for (const auto& [path, node] : survives == Survives::kNothing ? synced_names_ : names_) {
      std::string& bytes = image[path] = node->synced;
      const size_t unsynced = node->bytes.size() - std::min(node->bytes.size(), bytes.size());
      if (survives == Survives::kEverything) bytes = node->bytes;
      if (survives == Survives::kZeroedBytes) bytes.append(unsynced, '\0');
      if (survives == Survives::kHalfTheBytes && unsynced != 0)
        bytes.append(node->bytes, bytes.size(), unsynced / 2);
    }
    return image;
  }

  std::unique_ptr<File> open(const std::string& path) override {
    const auto found = names_.find(normal(path));
    if (found == names_.end()) return nullptr;
    return std::make_unique<Handle>(*this, found->second, false);
  }

  std::unique_ptr<File> open_locked(const std::string& path) override {
    const auto found = names_.find(normal(path));
    if (found == names_.end()) return nullptr;
    if (found->second->is_locked) throw FileInUse(quote(path) + " is in use by another server");
    return std::make_unique<Handle>(*this, found->second, true);
  }

  std::unique_ptr<File> create(const std::string& path, const std::string& /*model*/) override {
    if (exists(path)) return nullptr;
    before_change();
    names_[normal(path)] = std::make_shared<Node>();
    return open_locked(path);
  }

  bool exists(const std::string& path) override {
    return names_.contains(normal(path)) || !list(path).empty();
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> found;
    for (const auto& [path, node] : names_) {
      if (folder_of(path) == normal(folder)) found.push_back(path.substr(path.rfind('/') + 1));
    }
    return found;
  }

  void rename(const std::string& from, const std::string& to, IfExists if_exists) override {
    if (!exists(from)) throw StorageError("No such file or directory");
    if (if_exists == IfExists::kFail && exists(to)) throw StorageError("File exists");
    before_change();
    for (const std::string& name : list(from)) move(path_in(from, name), path_in(to, name));
    if (names_.contains(normal(from))) move(normal(from), normal(to));
  }

  void remove(const std::string& path) override {
    before_change();
    names_.erase(normal(path));
  }

  void sync_folder(const std::string& /*folder*/) override {
    before_sync();
    synced_names_ = names_;
  }

  // Called before each write, sync, creation, rename and removal. It may throw StorageError.
  std::function<void()> before_change = [] {};
  // Bytes that may still be written.
  uint64_t room = UINT64_MAX;
  bool fails_to_sync = false;
  int syncs = 0;

 private:
  struct Node {
    std::string bytes;
    std::string synced;
    bool is_locked = false;
  };

  class Handle : public File {
   public:
    Handle(FakeFileSystem& disk, std::shared_ptr<Node> node, bool locks)
        : disk_(disk), node_(std::move(node)), locks_(locks) {
      if (locks_) node_->is_locked = true;
    }
    ~Handle() override {
      if (locks_) node_->is_locked = false;
    }

    size_t read(uint64_t offset, std::span<char> bytes) override {
      return offset > size() ? 0 : node_->bytes.copy(bytes.data(), bytes.size(), offset);
    }
    void append(std::string_view bytes) override {
      disk_.before_change();
      const std::string_view written = bytes.substr(0, disk_.room);
      node_->bytes += written;
      disk_.room -= written.size();
      if (written.size() < bytes.size()) throw StorageError("No space left on device");
    }
    uint64_t size() override { return node_->bytes.size(); }
    void truncate(uint64_t size) override {
      disk_.before_change();
      node_->bytes.resize(size);
    }
    void sync() override {
      disk_.before_sync();
      node_->synced = node_->bytes;
    }

   private:
    FakeFileSystem& disk_;
    std::shared_ptr<Node> node_;
    bool locks_;
  };

  static std::string normal(const std::string& path) { return path_in(".", path); }

  void move(const std::string& from, const std::string& to) {
    names_[to] = names_.extract(from).mapped();
  }

  void before_sync() {
    before_change();
    if (fails_to_sync) throw StorageError("Input/output error");
    ++syncs;
  }

  std::map<std::string, std::shared_ptr<Node>> names_;
  std::map<std::string, std::shared_ptr<Node>> synced_names_;
};

}  // namespace venn::test
