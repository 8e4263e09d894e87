file(GLOB sources CONFIGURE_DEPENDS micro/*.cpp)
add_executable(microbenchmarks ${sources})
# With the server's allocator and optimisation, so that the figures are the server's.
target_link_libraries(microbenchmarks PRIVATE venn_resp benchmark::benchmark_main
                                              $<TARGET_NAME_IF_EXISTS:venn::jemalloc>)
venn_optimise_at_link_time(microbenchmarks)

# CRoaring is a peer, from scripts/install-peers. Nothing of the server links it.
set(peers "$ENV{XDG_CACHE_HOME}/venn-peers/croaring" "$ENV{HOME}/.cache/venn-peers/croaring")
find_path(CRoaring_PREFIX include/roaring/roaring64.h PATHS ${peers} NO_DEFAULT_PATH)
if(CRoaring_PREFIX)
  add_executable(croaring-peer roaring/croaring_peer.cpp)
  target_include_directories(croaring-peer SYSTEM PRIVATE ${CRoaring_PREFIX}/include)
  target_link_libraries(croaring-peer PRIVATE ${CRoaring_PREFIX}/lib/libroaring.so)
elseif("$ENV{CI}")
  message(FATAL_ERROR "The benchmarks need CRoaring, from scripts/install-peers")
else()
  message(STATUS "croaring-peer is left out: scripts/install-peers installs CRoaring")
endif()
