#include "venn/scripting/machine.h"

#include <new>

namespace venn::scripting {
namespace {

constexpr int kInstructionsPerCheck = 1000;
constexpr size_t kMuchGarbage = size_t{32} << 20;

}  // namespace

Machine::Bounds::Bounds(Machine& machine, size_t memory_limit, Host* host) : machine_(machine) {
  machine.limit_ = memory_limit;
  machine.host_ = host;
  machine.stop_reason_ = nullptr;
}

Machine::Bounds::~Bounds() {
  machine_.limit_ = kNoLimit;
  machine_.host_ = nullptr;
  if (machine_.stop_reason_ != nullptr)
    lua_sethook(machine_.lua_, hook, LUA_MASKCOUNT, kInstructionsPerCheck);
}

Machine::Machine() : lua_(lua_newstate(allocate, this)) {
  if (lua_ == nullptr) throw std::bad_alloc();
  lua_sethook(lua_, hook, LUA_MASKCOUNT, kInstructionsPerCheck);
}

Machine::~Machine() { lua_close(lua_); }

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
  void* moved = machine.heap_.resize(block, old_size, new_size);
  if (moved != nullptr || new_size == 0) {
    machine.used_ += new_size - old_size;
  } else if (machine.limit_ == kNoLimit) {
    throw std::bad_alloc();  // Outside a protected call, Lua would end the process.
  }
  return moved;
}

void Machine::hook(lua_State* lua, lua_Debug* /*where*/) { of(lua).check_bounds(lua); }

void Machine::check_bounds(lua_State* thread) {
  if (host_ == nullptr) return;
  if (stop_reason_ == nullptr) stop_reason_ = find_reason_to_stop(thread);
  if (stop_reason_ == nullptr) return;
  // From now on every instruction raises, so whatever catches the error fails in its turn.
  for (lua_State* each : {thread, lua_}) lua_sethook(each, hook, LUA_MASKCOUNT, 1);
  lua_pushstring(thread, stop_reason_);
  raise_top(thread);
}

const char* Machine::find_reason_to_stop(lua_State* thread) try {
  if (!host_->may_continue()) return "ERR Script killed by user with SCRIPT KILL...";
  // Lua does not collect when an allocation fails, so garbage must go before it comes to that.
  const bool has_grown = used_ > used_after_collection_ + (limit_ / 16);
  if (has_grown && memory_room() < limit_ / 4) collect(thread);
  return nullptr;
} catch (const std::bad_alloc&) {
  return "ERR not enough memory";
}

}  // namespace venn::scripting
