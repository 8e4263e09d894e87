# What clang-tidy reads. Nearly all of its time goes on headers, once for each batch, so the sources
# come in as few batches as can be. Only these targets reach the compile commands, and none is built.
function(venn_tidy_batch name)
  add_library(tidy_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(tidy_${name} PRIVATE tests)
  target_compile_definitions(tidy_${name} PRIVATE VENN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(tidy_${name} PRIVATE venn_server CLI11::CLI11 GTest::gmock)
  set_target_properties(tidy_${name} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
endfunction()

file(GLOB programs src/*.cpp bench/roaring/*.cpp)
file(GLOB fuzzers tests/fuzz/*.cpp)
file(GLOB_RECURSE layers src/*.cpp)
file(GLOB_RECURSE tests tests/*.cpp bench/*.cpp)
list(REMOVE_ITEM layers ${programs})
list(REMOVE_ITEM tests ${programs} ${fuzzers})

venn_tidy_batch(layers ${layers})
venn_tidy_batch(tests ${tests})

venn_tidy_batch(fuzzers ${fuzzers})
# Gives each fuzzer's entry a name of its own.
set_target_properties(tidy_fuzzers PROPERTIES UNITY_BUILD_UNIQUE_ID LLVMFuzzerTestOneInput)

venn_tidy_batch(programs ${programs})
set_target_properties(tidy_programs PROPERTIES UNITY_BUILD OFF)
target_include_directories(tidy_programs SYSTEM PRIVATE ${CRoaring_PREFIX}/include)
