include(GoogleTest)

# One program for each layer, from the tests in the folder of that name. Further arguments are
# libraries that it needs besides.
function(venn_tests layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${layer}_tests ${sources})
  target_include_directories(${layer}_tests PRIVATE .)
  target_compile_definitions(${layer}_tests PRIVATE VENN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising a test only slows the build, unless it runs the data structures' inline loops.
  target_compile_options(${layer}_tests PRIVATE $<IF:$<STREQUAL:${layer},core>,-O1,-O0>
                                                $<$<BOOL:${VENN_FUZZERS}>:-fno-sanitize=fuzzer-no-link>)
  target_link_libraries(${layer}_tests PRIVATE venn_${layer} ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

venn_tests(core)
if(NOT VENN_CORE_ONLY)
  venn_tests(resp)
  venn_tests(config)
  venn_tests(platform)
  venn_tests(db)
  venn_tests(storage)
  venn_tests(scripting)
  venn_tests(cluster)
  # These drive their layer through real commands.
  venn_tests(replication venn_commands)
  venn_tests(engine venn_commands)
  venn_tests(commands)
endif()
