cmake_minimum_required(VERSION 3.25)
project(
  venn
  VERSION 0.1.0
  DESCRIPTION "In-memory set server that speaks Redis's protocol"
  LANGUAGES CXX)

option(VENN_TESTS "Build the tests" OFF)
option(VENN_BENCHMARKS "Build the microbenchmarks" OFF)
option(VENN_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(VENN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(VENN_JEMALLOC "Allocate with jemalloc" ON)
option(VENN_CORE_ONLY "Build only the data structures, as for a cross-compiled test" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion)
# GCC 12 reports overlaps that cannot happen inside std::string's own operators.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(VENN_SANITIZE)
  set(VENN_JEMALLOC OFF)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS VENN_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()
if(VENN_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/Dependencies.cmake)

# A layer is a library of everything in its folder, linked to the layers that it may include.
function(venn_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(venn_${name} STATIC ${sources})
  target_include_directories(venn_${name} PUBLIC include)
  target_link_libraries(venn_${name} PUBLIC ${ARGN})
endfunction()

venn_layer(core venn::xxhash)
if(NOT VENN_CORE_ONLY)
  venn_layer(resp venn_core)
  venn_layer(config venn_resp fmt::fmt)
  venn_layer(db venn_config)
  venn_layer(storage venn_db venn::lzf Threads::Threads)
endif()

if(VENN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
