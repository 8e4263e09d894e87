# One program for each NAME_fuzzer.cpp. Where there is a NAME_fuzzer.dict, pass it with -dict=.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE venn_commands)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
