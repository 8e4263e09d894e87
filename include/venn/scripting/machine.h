#pragma once

#include <cstddef>
#include <cstdint>

#include "venn/scripting/heap.h"
#include "venn/scripting/host.h"
#include "venn/scripting/lua.h"

namespace venn::scripting {

// A Lua state, and the bounds on the memory and time of what runs in it.
class Machine {
 public:
  // The bounds hold while one of these lives. At other times allocations are not refused, so that
  // the server can move values in and out without a protected call.
  class Bounds {
   public:
    Bounds(Machine& machine, size_t memory_limit, Host* host);
    Bounds(const Bounds&) = delete;
    Bounds& operator=(const Bounds&) = delete;
    ~Bounds();

   private:
    Machine& machine_;
  };

  Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  static Machine& of(lua_State* lua);

  lua_State* lua() const { return lua_; }
  size_t memory_usage() const { return used_; }
  size_t memory_room() const { return used_ < limit_ ? limit_ - used_ : 0; }
  // The error reply for the last script if it was ended by force, or else null.
  const char* stop_reason() const { return stop_reason_; }
  bool has_much_garbage() const;
  void collect();
  // Raises an error if the script must end. A hook calls it, every so many instructions.
  void check_bounds(lua_State* thread);

 private:
  static constexpr size_t kNoLimit = SIZE_MAX;

  static void* allocate(void* self, void* block, size_t old_size, size_t new_size);
  static void hook(lua_State* lua, lua_Debug* /*where*/);
  const char* find_reason_to_stop(lua_State* thread);
  void collect(lua_State* thread);

  Heap heap_;
  size_t used_ = 0;
  size_t used_after_collection_ = 0;
  size_t limit_ = kNoLimit;
  Host* host_ = nullptr;
  const char* stop_reason_ = nullptr;
  lua_State* lua_;  // last, because making it allocates
};

}  // namespace venn::scripting
