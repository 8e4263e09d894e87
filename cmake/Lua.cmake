# Lua 5.1 and its libraries. As archives they cost a server that runs no script neither start-up
# time nor memory. Lua's C++ build raises errors as exceptions, so that destructors run.
venn_find_library(lua lua.hpp liblua5.1-0-dev liblua5.1-c++.a)

# src/scripting/lua_patches.cpp takes these calls, which only an archive lets the linker redirect.
foreach(symbol _Z12luaS_newlstrP9lua_StatePKcm _Z8luaH_setP9lua_StateP5TablePK10lua_TValue
               _Z11luaH_setnumP9lua_StateP5Tablei)
  target_link_options(venn::lua INTERFACE LINKER:--wrap=${symbol})
endforeach()

venn_find_library(cjson lua-cjson.h lua-cjson-dev liblua5.1-cjson.a)
target_link_libraries(venn::cjson INTERFACE venn::lua)
venn_find_library(bitop lua-bitop.h lua-bitop-dev liblua5.1-bitop.a)
target_link_libraries(venn::bitop INTERFACE venn::lua)
