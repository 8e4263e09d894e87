#include "venn/storage/native/copy_order.h"

#include <queue>
#include <utility>

#include "venn/storage/native/columns.h"

namespace venn::native {

bool CopyOrder::add(const Value& value, size_t database) {
  bool shares = false;
  visit_shared_pieces(value, [&](const void* address, const void* parent) {
    const auto [entry, is_new] = pieces_.try_emplace(address);
    Piece& piece = entry->second;
    parent != nullptr ? piece.parents.push_back(&pieces_.at(parent))
                      : piece.holders.push_back(candidates_.size());
    shares = true;
    return is_new;
  });
  if (shares) candidates_.push_back({{&value, database}});
  return shares;
}

std::vector<CopyOrder::Copy> CopyOrder::take() {
  std::vector<Copy> order;
  std::vector<size_t> bases;  // of those, by their places
  std::priority_queue<std::pair<size_t, size_t>> most_come;
  for (size_t index = 0; index < candidates_.size(); ++index) most_come.emplace(0, index);
  while (!most_come.empty()) {
    Candidate& next = candidates_[most_come.top().second];
    most_come.pop();
    if (std::exchange(next.has_come, true)) continue;
    std::vector<size_t> credited;
    visit_shared_pieces(*next.copy.value, [&](const void* address, const void*) {
      Piece& piece = pieces_.at(address);
      if (std::exchange(piece.has_come, true)) return false;
      credit(piece, order.size(), credited);
      return true;
    });
    for (const size_t index : credited) most_come.emplace(candidates_[index].pieces_come, index);
    const size_t base = next.last_bringer;
    const bool has_base = base != SIZE_MAX && order[base].value->type() == next.copy.value->type();
    if (has_base) order[base].descent.is_a_base = true;
    bases.push_back(has_base ? base : SIZE_MAX);
    order.push_back(next.copy);
  }

  std::vector<uint64_t> numbers(order.size());
  for (size_t place = 0, count = 0; place < order.size(); ++place) {
    Descent& descent = order[place].descent;
    if (descent.is_a_base) numbers[place] = ++count;
    if (bases[place] == SIZE_MAX) continue;
    descent.base = order[bases[place]].value;
    descent.base_number = numbers[bases[place]];
  }
  return order;
}

void CopyOrder::credit(const Piece& piece, size_t bringer, std::vector<size_t>& credited) {
  for (const size_t index : piece.holders) {
    Candidate& holder = candidates_[index];
    if (holder.has_come) continue;
    ++holder.pieces_come;
    if (std::exchange(holder.last_bringer, bringer) != bringer) credited.push_back(index);
  }
  for (const Piece* parent : piece.parents) credit(*parent, bringer, credited);
}

}  // namespace venn::native
