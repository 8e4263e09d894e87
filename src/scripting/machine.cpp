#include "venn/scripting/machine.h"

#include <new>

namespace venn::scripting {
namespace {

constexpr int kInstructionsPerCheck = 500;
// LuaJIT bounds the Lua stack, but not recursion through C, as in a gsub whose callback calls
// gsub. Such a level takes up to 9 KiB, so the stack passes this by under 2 MiB between checks.
constexpr uintptr_t kMaxCStack = uintptr_t{1} << 20;
constexpr size_t kMuchGarbage = size_t{32} << 20;

uintptr_t stack_position() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

lua_State* new_state() {
  lua_State* lua = luaL_newstate();
  if (lua == nullptr) throw std::bad_alloc();
  return lua;
}

}  // namespace

Machine::Bounds::Bounds(Machine& machine, size_t memory_limit, Host* host) : machine_(machine) {
  machine.limit_ = memory_limit;
  machine.host_ = host;
  machine.stack_start_ = stack_position();
  machine.stop_reason_ = nullptr;
}

Machine::Bounds::~Bounds() {
  machine_.limit_ = SIZE_MAX;
  machine_.host_ = nullptr;
  if (machine_.stop_reason_ != nullptr)
    lua_sethook(machine_.lua_, hook, LUA_MASKCOUNT, kInstructionsPerCheck);
}

// LuaJIT's own allocator stays underneath: it alone is sure to give addresses that fit 47 bits.
Machine::Machine() : lua_(new_state()) {
  allocator_ = lua_getallocf(lua_, &heap_);
  const int bytes = (lua_gc(lua_, LUA_GCCOUNT, 0) * 1024) + lua_gc(lua_, LUA_GCCOUNTB, 0);
  used_ = static_cast<size_t>(bytes);
  lua_setallocf(lua_, allocate, this);
  lua_sethook(lua_, hook, LUA_MASKCOUNT, kInstructionsPerCheck);
}

Machine::~Machine() {
  // LuaJIT unmaps its heap only if it finds its own allocator in place.
  lua_setallocf(lua_, allocator_, heap_);
  lua_close(lua_);
}

Machine& Machine::of(lua_State* lua) {
  void* self = nullptr;
  lua_getallocf(lua, &self);
  return *static_cast<Machine*>(self);
}

bool Machine::has_much_garbage() const {
  return used_ > (2 * used_after_collection_) + kMuchGarbage;
}

void Machine::collect() { collect(lua_); }

void Machine::collect(lua_State* thread) {
  lua_gc(thread, LUA_GCCOLLECT, 0);
  used_after_collection_ = used_;
}

void* Machine::allocate(void* self, void* block, size_t old_size, size_t new_size) {
  Machine& machine = *static_cast<Machine*>(self);
  if (new_size > old_size && new_size - old_size > machine.memory_room()) return nullptr;
  void* moved = machine.allocator_(machine.heap_, block, old_size, new_size);
  if (moved != nullptr || new_size == 0) machine.used_ += new_size - old_size;
  return moved;
}

void Machine::hook(lua_State* lua, lua_Debug* /*where*/) {
  Machine& machine = of(lua);
  if (machine.host_ == nullptr) return;
  if (machine.stop_reason_ == nullptr) machine.check_bounds(lua);
  if (machine.stop_reason_ == nullptr) return;
  // From now on every instruction raises, so whatever catches the error fails in its turn.
  lua_sethook(lua, hook, LUA_MASKCOUNT, 1);
  lua_pushstring(lua, machine.stop_reason_);
  raise_top(lua);
}

void Machine::check_bounds(lua_State* thread) {
  if (stack_position() + kMaxCStack < stack_start_) {
    stop_reason_ = "ERR C stack overflow";
  } else if (!host_->may_continue()) {
    stop_reason_ = "ERR Script killed by user with SCRIPT KILL...";
  }
  // LuaJIT does not collect when an allocation fails, so garbage must go before it comes to that.
  const bool has_grown = used_ > used_after_collection_ + (limit_ / 16);
  if (has_grown && memory_room() < limit_ / 4) collect(thread);
}

}  // namespace venn::scripting
