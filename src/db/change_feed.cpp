#include "venn/db/change_feed.h"

#include <utility>

namespace venn {

void ChangeFeed::Listener::listen(unsigned events) {
  if (std::exchange(events_, events) == events) return;
  std::erase(feed_.listeners_, this);
  if (events != 0) feed_.listeners_.push_back(this);
  feed_.wanted_ = 0;
  for (const Listener* listener : feed_.listeners_) feed_.wanted_ |= listener->events_;
}

void ChangeFeed::deliver(const Change& change) {
  for (Listener* listener : listeners_) {
    if ((listener->events_ & change.event) != 0) listener->on_change(change);
  }
}

}  // namespace venn
