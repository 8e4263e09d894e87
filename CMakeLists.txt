cmake_minimum_required(VERSION 3.25)
project(
  venn
  VERSION 0.3.0
  DESCRIPTION "In-memory set server that speaks Redis's protocol"
  LANGUAGES CXX)

include(CMakeDependentOption)
option(VENN_TESTS "Build the tests" OFF)
option(VENN_BENCHMARKS "Build the microbenchmarks" OFF)
option(VENN_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(VENN_TIDY "Write compile commands for clang-tidy alone" OFF)
option(VENN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(VENN_CORE_ONLY "Build only the data structures, as for a cross-compiled test" OFF)
option(VENN_LTO "Optimise the server at link time" OFF)
cmake_dependent_option(VENN_JEMALLOC "Allocate with jemalloc" ON "NOT VENN_SANITIZE" OFF)
cmake_dependent_option(VENN_STATIC "Link the C++ libraries into the server, for a quicker start" ON
                       "NOT VENN_SANITIZE" OFF)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

# A layer is a library of everything in its folder, linked to the layers that it may include.
function(venn_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(venn_${name} STATIC ${sources})
  target_include_directories(venn_${name} PUBLIC include)
  target_link_libraries(venn_${name} PUBLIC ${ARGN})
  venn_optimise_at_link_time(venn_${name})
endfunction()

venn_layer(core venn::xxhash venn::highway)
# It compiles its kernels once for each instruction set, which a batch must not see.
set_source_files_properties(src/core/vectors/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT VENN_CORE_ONLY)
  venn_layer(resp venn_core)
  venn_layer(config venn_resp venn::fmt)
  target_link_libraries(venn_config PRIVATE CLI11::CLI11)
  venn_layer(platform venn_config Threads::Threads $<TARGET_NAME_IF_EXISTS:venn::jemalloc>)
  # Only a program that meters the allocator is to get its settings.
  set_source_files_properties(src/platform/system.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  venn_layer(db venn_platform)
  venn_layer(storage venn_db venn::lzf)
  venn_layer(replication venn_storage)
  venn_layer(outgoing venn_platform)
  venn_layer(engine venn_replication venn_outgoing)
  venn_layer(scripting venn_engine venn::cjson venn::bitop venn::lua venn::msgpuck OpenSSL::Crypto)
  venn_layer(access venn_engine OpenSSL::Crypto)
  venn_layer(cluster venn_engine)
  venn_layer(commands venn_scripting venn_access venn_cluster OpenSSL::Crypto)
  target_compile_definitions(venn_commands PUBLIC VENN_VERSION="${PROJECT_VERSION}")
  venn_layer(server venn_commands venn::asio venn::spdlog OpenSSL::SSL)

  add_executable(venn-server src/main.cpp)
  target_link_libraries(venn-server PRIVATE venn_server)
  venn_optimise_at_link_time(venn-server)
  # Less to read at each start.
  target_link_options(venn-server PRIVATE LINKER:-z,pack-relative-relocs LINKER:--gc-sections)
  if(VENN_STATIC)
    target_link_options(venn-server PRIVATE -static-libstdc++ -static-libgcc)
  endif()

  add_executable(venn-check src/check.cpp)
  target_link_libraries(venn-check PRIVATE venn_storage CLI11::CLI11)
  venn_optimise_at_link_time(venn-check)
endif()

if(VENN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(VENN_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(VENN_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(VENN_TIDY)
  include(cmake/Tidy.cmake)
endif()
if(NOT VENN_CORE_ONLY)
  include(cmake/Manual.cmake)
  include(cmake/Packaging.cmake)
endif()
