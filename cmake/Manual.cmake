# The reference pages are printed from the tables of commands and settings. The `docs` target
# rewrites them, and a test fails when a committed page has fallen behind.
add_executable(venn-manual src/manual.cpp)
target_link_libraries(venn-manual PRIVATE venn_commands)

add_custom_target(docs)
foreach(page commands configuration)
  set(committed ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  add_custom_target(docs-${page} COMMAND venn-manual ${page} > ${committed} VERBATIM)
  add_dependencies(docs docs-${page})
  add_test(NAME Manual.${page}
           COMMAND sh -c [["$0" "$1" | diff -u "$2" -]] $<TARGET_FILE:venn-manual> ${page} ${committed})
endforeach()
