#include "venn/storage/staged_file.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "venn/core/text.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/byte_reader.h"

namespace venn {
namespace {

constexpr std::string_view kStagedPrefix = "temp-venn-";

}  // namespace

StagedFile::StagedFile(FileSystem& files, std::string target, const std::string& model)
    : files_(files), target_(std::move(target)) {
  // Servers in containers share folders and process ids alike, so the name is random.
  std::random_device entropy;
  while (!file_) {
    const std::string name = fmt::format("{}{:08x}{:08x}", kStagedPrefix, entropy(), entropy());
    temporary_ = path_in(folder_of(target_), name);
    file_ = files_.create(temporary_, model.empty() ? target_ : model);
  }
}

StagedFile::~StagedFile() {
  try {
    if (!temporary_.empty()) files_.remove(temporary_);
  } catch (const StorageError&) {  // NOLINT(bugprone-empty-catch): the next start removes it
  }
}

void StagedFile::rename(IfExists if_exists) {
  files_.rename(temporary_, target_, if_exists);
  temporary_.clear();
}

void StagedFile::commit(IfExists if_exists) {
  file_->sync();
  rename(if_exists);
  files_.sync_folder(folder_of(target_));
}

void StagedFile::remove_abandoned(FileSystem& files, const std::string& folder) {
  for (const std::string& name : files.list(folder)) {
    if (!name.starts_with(kStagedPrefix)) continue;
    const std::string path = path_in(folder, name);
    try {
      if (const auto lock = files.open_locked(path)) files.remove(path);
    } catch (const StorageError&) {  // NOLINT(bugprone-empty-catch): in use, or another user's
    }
  }
}

void replace_file(FileSystem& files, const std::string& path, std::string_view contents) {
  StagedFile staged(files, path);
  staged.file().append(contents);
  staged.commit();
}

void copy_file(FileSystem& files, File& source, const std::string& source_path,
               const std::string& target, const std::function<void()>& on_progress) {
  constexpr uint64_t kChunk = uint64_t{256} << 10;
  StagedFile staged(files, target, source_path);
  ByteReader bytes(source, quote(source_path));
  bytes.on_progress = on_progress;
  while (bytes.remaining() > 0)
    staged.file().append(bytes.take(std::min(bytes.remaining(), kChunk)));
  staged.commit(IfExists::kFail);
}

}  // namespace venn
