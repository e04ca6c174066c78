option(RANKMASK_FUZZ "Link the fuzz targets with libFuzzer; see scripts/fuzz" OFF)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  if(RANKMASK_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})  # Compiled all the same, so that it cannot rot.
  endif()
  target_link_libraries(${name} PRIVATE rankmask_pipeline rankmask_state)
endforeach()
