# How everything is compiled. Nothing here depends on the processor of the machine that builds.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT VENN_TIDY)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Most of a small file's compile time goes on its headers, which a batch reads once. The price is
# that names in anonymous namespaces must be unique. The presets make one batch of each layer, which
# is quickest from cold; smaller ones are quicker after an edit.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile sources in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12 CACHE STRING "Sources in a batch")

find_program(VENN_CCACHE ccache)
if(VENN_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${VENN_CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports overlaps that cannot happen inside std::string's own operators.
  add_compile_options(-Wno-restrict)
  # GCC takes the sources in a batch for headers, where an anonymous namespace would be a mistake.
  add_compile_options(-Wno-subobject-linkage)
endif()

if(VENN_SANITIZE)
  # The vptr check opens a pipe, and so raises a false alarm in a server that is out of descriptors.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS VENN_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()
if(VENN_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Link-time optimisation generates a layer's code again for each program. When the tests are built
# too, layers therefore carry ordinary code as well, which every program but the server links.
if(VENN_LTO AND VENN_TESTS AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options($<$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>:-ffat-lto-objects>)
  add_link_options($<$<NOT:$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>>:-fno-lto>)
endif()

function(venn_optimise_at_link_time target)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${VENN_LTO})
endfunction()
