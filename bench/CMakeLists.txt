file(GLOB sources CONFIGURE_DEPENDS micro/*.cpp)
add_executable(microbenchmarks ${sources})
# With the server's allocator and optimisation, so that the figures are the server's.
target_link_libraries(microbenchmarks PRIVATE venn_resp benchmark::benchmark_main
                                              $<TARGET_NAME_IF_EXISTS:venn::jemalloc>)
venn_optimise_at_link_time(microbenchmarks)
