# Each failure names what is missing, and the Debian package that has it.
macro(venn_require found name debian_package)
  if(NOT ${found})
    message(FATAL_ERROR "Venn needs ${name}, which was not found (on Debian: ${debian_package})")
  endif()
endmacro()

macro(venn_find_package name debian_package)
  find_package(${name} QUIET)
  venn_require(${name}_FOUND ${name} ${debian_package})
endmacro()

# For libraries that ship no CMake package.
function(venn_find_header name header debian_package)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES lua5.1)
  venn_require(${name}_INCLUDE_DIR ${name} ${debian_package})
  add_library(venn::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(venn::${name} INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

# Further arguments are files to prefer to the library's usual one.
function(venn_find_library name header debian_package)
  venn_find_header(${name} ${header} ${debian_package})
  find_library(${name}_LIBRARY NAMES ${ARGN} ${name})
  venn_require(${name}_LIBRARY ${name} ${debian_package})
  target_link_libraries(venn::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

find_package(Threads REQUIRED)
venn_find_header(xxhash xxhash.h libxxhash-dev)
# Only the headers: Debian's libhwy.so calibrates a timer as it loads, which would slow every start.
venn_find_header(highway hwy/highway.h libhwy-dev)

if(NOT VENN_CORE_ONLY)
  venn_find_package(fmt libfmt-dev)
  venn_find_package(spdlog libspdlog-dev)
  venn_find_package(CLI11 libcli11-dev)
  venn_find_header(asio asio.hpp libasio-dev)
  # Asio 1.22 does not see that Clang has standard coroutines.
  target_compile_definitions(venn::asio INTERFACE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
  # Shared, so that the system's security updates reach the server.
  find_package(OpenSSL 3 QUIET)
  venn_require(OpenSSL_FOUND "OpenSSL 3" libssl-dev)
  venn_find_library(lzf liblzf/lzf.h liblzf-dev)
  include(cmake/Lua.cmake)
  venn_find_library(msgpuck msgpuck.h libmsgpuck-dev)

  if(VENN_STATIC)
    # Debian has no archives of these two, and their shared libraries would load libstdc++'s.
    add_library(venn::fmt ALIAS fmt::fmt-header-only)
    add_library(venn::spdlog ALIAS spdlog::spdlog_header_only)
    set(jemalloc_archive libjemalloc_pic.a)
  else()
    add_library(venn::fmt ALIAS fmt::fmt)
    add_library(venn::spdlog ALIAS spdlog::spdlog)
  endif()

  if(VENN_JEMALLOC)
    venn_find_library(jemalloc jemalloc/jemalloc.h libjemalloc-dev ${jemalloc_archive})
    target_compile_definitions(venn::jemalloc INTERFACE VENN_JEMALLOC)
    target_link_libraries(venn::jemalloc INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
  endif()
endif()

if(VENN_TESTS AND CMAKE_CROSSCOMPILING)
  # The installed GoogleTest is compiled for the machine that builds, so take its sources.
  find_path(GTest_SOURCE_DIR googlemock/CMakeLists.txt PATHS /usr/src/googletest)
  venn_require(GTest_SOURCE_DIR "GoogleTest's sources" googletest)
  set(INSTALL_GTEST OFF)
  add_subdirectory(${GTest_SOURCE_DIR} googletest EXCLUDE_FROM_ALL SYSTEM)
  set_target_properties(gtest gtest_main gmock PROPERTIES COMPILE_OPTIONS "-O0;-w")
elseif(VENN_TESTS)
  venn_find_package(GTest "libgtest-dev libgmock-dev")
endif()
if(VENN_BENCHMARKS)
  venn_find_package(benchmark libbenchmark-dev)
endif()
