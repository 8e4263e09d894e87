#pragma once

#include <functional>
#include <string>
#include <vector>

#include "venn/storage/persistence_status.h"
#include "venn/storage/storage_context.h"

namespace venn {

// Snapshots of data that a full sync was about to destroy, kept beside the ordinary one.
class Rescues {
 public:
  explicit Rescues(const StorageContext& context) : context_(context) {}

  // Saves the data if a primary's, which is to replace it, lacks some of its writes. Throws
  // StorageError if that fails, and the data must then stay.
  void save_if_diverged(const Keyspace& primarys, const Lineage& primarys_lineage,
                        const std::function<void()>& on_progress);
  // It looks at the folder, so that removing the files clears an alert.
  RescueStatus status() const;

 private:
  bool has_diverged(const Keyspace& primarys, const Lineage& primarys_lineage) const;
  std::string prefix() const { return context_.config.dbfilename + ".rescued-"; }
  // Oldest first.
  std::vector<std::string> names() const;
  void remove_surplus() const;

  StorageContext context_;
  bool last_ok_ = true;
};

}  // namespace venn
