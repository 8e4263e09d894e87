#include "venn/scripting/lua_patches.h"

#include <climits>
#include <new>
#include <utility>

namespace venn::scripting {

static_assert(std::string_view(LUA_RELEASE) == "Lua 5.1.5", "the layouts below are this release's");

// Debian ships no inner headers, so these say how each structure begins.
namespace layout {

struct Object {
  Object* next;
  uint8_t type;
  uint8_t marks;
};

// Its bytes follow, and then a zero.
struct String {
  String* next;
  uint8_t type;
  uint8_t marks;
  uint8_t keyword;
  uint32_t hash;
  size_t size;

  char* bytes() { return reinterpret_cast<char*>(this + 1); }
};

// Its bytes follow.
struct Userdata {
  Object object;
  void* metatable;
  void* environment;
  size_t size;
};

struct Global {
  String** buckets;
  uint32_t string_count;
  int bucket_count;
  lua_Alloc allocator;
  void* allocator_data;
  uint8_t current_white;
};

struct Thread {
  Object object;
  void* top;
  void* base;
  Global* global;
};

constexpr uint8_t kWhites = 0x03;
constexpr uint8_t kFinalized = 0x08;
// Lua clears this mark in a new object, and never looks at it.
constexpr uint8_t kReadOnly = 0x80;

}  // namespace layout

// NOLINTBEGIN(misc-use-internal-linkage): the linker joins these to the library

// The library's inner functions, by their names in its C++ build.
namespace inner {

void* reallocate(lua_State*, void*, size_t, size_t) asm("_Z13luaM_realloc_P9lua_StatePvmm");
void resize_string_table(lua_State*, int) asm("_Z11luaS_resizeP9lua_Statei");
void raise(lua_State*, const char*, ...) asm("_Z13luaG_runerrorP9lua_StatePKcz");
void* slot_of_key(lua_State*, layout::Object*,
                  const void*) asm("__real__Z8luaH_setP9lua_StateP5TablePK10lua_TValue");
void* slot_of_index(lua_State*, layout::Object*,
                    int) asm("__real__Z11luaH_setnumP9lua_StateP5Tablei");

}  // namespace inner

// What the library calls in place of its own. cmake/Lua.cmake has the same list.
namespace patched {

[[gnu::used]] layout::String* intern(lua_State* lua, const char* bytes,
                                     size_t size) asm("__wrap__Z12luaS_newlstrP9lua_StatePKcm");
[[gnu::used]] void* slot_of_key(lua_State* lua, layout::Object* table, const void* key) asm(
    "__wrap__Z8luaH_setP9lua_StateP5TablePK10lua_TValue");
[[gnu::used]] void* slot_of_index(lua_State* lua, layout::Object* table,
                                  int index) asm("__wrap__Z11luaH_setnumP9lua_StateP5Tablei");

}  // namespace patched

// NOLINTEND(misc-use-internal-linkage)

namespace {

// Lua's own hash skips bytes of a string of 32 or more. Redis's takes them all.
uint32_t hash_as_redis(std::string_view text) {
  auto hash = static_cast<uint32_t>(text.size());
  for (size_t i = text.size(); i > 0; --i)
    hash ^= (hash << 5) + (hash >> 2) + static_cast<uint8_t>(text[i - 1]);
  return hash;
}

layout::Object* table_at(lua_State* lua, int index) {
  return static_cast<layout::Object*>(const_cast<void*>(lua_topointer(lua, index)));
}

void refuse_if_read_only(lua_State* lua, const layout::Object* table) {
  if ((table->marks & layout::kReadOnly) != 0)
    inner::raise(lua, "Attempt to modify a readonly table");
}

}  // namespace

layout::String* patched::intern(lua_State* lua, const char* bytes, size_t size) {
  layout::Global& global = *reinterpret_cast<layout::Thread*>(lua)->global;
  const std::string_view text(bytes, size);
  const uint32_t hash = hash_as_redis(text);
  const uint8_t white = global.current_white & layout::kWhites;
  layout::String*& bucket = global.buckets[hash & static_cast<uint32_t>(global.bucket_count - 1)];
  for (layout::String* known = bucket; known != nullptr; known = known->next) {
    if (known->hash != hash || std::string_view(known->bytes(), known->size) != text) continue;
    // The other white means that it was found dead, and the sweep has yet to reach it.
    if ((known->marks & layout::kWhites & ~white) != 0) known->marks ^= layout::kWhites;
    return known;
  }

  void* const block = inner::reallocate(lua, nullptr, 0, sizeof(layout::String) + size + 1);
  auto* const added = new (block) layout::String{bucket, LUA_TSTRING, white, 0, hash, size};
  added->bytes()[text.copy(added->bytes(), size)] = '\0';
  bucket = added;
  const bool is_crowded = std::cmp_greater(++global.string_count, global.bucket_count);
  if (is_crowded && global.bucket_count <= INT_MAX / 2)
    inner::resize_string_table(lua, 2 * global.bucket_count);
  return added;
}

void* patched::slot_of_key(lua_State* lua, layout::Object* table, const void* key) {
  refuse_if_read_only(lua, table);
  return inner::slot_of_key(lua, table, key);
}

void* patched::slot_of_index(lua_State* lua, layout::Object* table, int index) {
  refuse_if_read_only(lua, table);
  return inner::slot_of_index(lua, table, index);
}

void set_read_only(lua_State* lua, int table, bool is_read_only) {
  uint8_t& marks = table_at(lua, table)->marks;
  marks = is_read_only ? marks | layout::kReadOnly : marks & uint8_t{layout::kReadOnly - 1};
}

void check_writable(lua_State* lua, int index) {
  if (lua_istable(lua, index)) refuse_if_read_only(lua, table_at(lua, index));
}

void disable_finalizer(lua_State* lua, int userdata) {
  auto* const header = static_cast<layout::Userdata*>(lua_touserdata(lua, userdata)) - 1;
  header->object.marks |= layout::kFinalized;
}

}  // namespace venn::scripting
