# tony_use_common_headers(TARGET)
#
# Compiles TARGET with the precompiled header. The first target builds it, and
# the others share that copy, so they must be compiled with the same flags.
function(tony_use_common_headers target)
  get_property(owner GLOBAL PROPERTY TONY_COMMON_HEADERS_OWNER)
  if(owner)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  else()
    target_precompile_headers(${target} PRIVATE
                              ${PROJECT_SOURCE_DIR}/cmake/CommonHeaders.h)
    set_property(GLOBAL PROPERTY TONY_COMMON_HEADERS_OWNER ${target})
  endif()
endfunction()

# tony_compile_by_folder(TARGET SOURCE...)
#
# Compiles the sources of each folder as one unit. Most of the compiler's time
# goes on the templates that every file uses, which a unit needs only once.
# Expressions and templates have functions of the same names, so they stay apart.
function(tony_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    string(REGEX REPLACE "/(Template|)[^/]*$" "\\1" group ${name})
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# tony_add_library(NAME [USES target...] [PRIVATE target...])
#
# Builds every source file under the current folder into the library TonyNAME.
function(tony_add_library name)
  cmake_parse_arguments(ARG "" "" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(Tony${name} STATIC ${sources})
  add_library(Tony::${name} ALIAS Tony${name})
  set_target_properties(Tony${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY TONY_LIBRARIES Tony${name})
  target_compile_features(Tony${name} PUBLIC cxx_std_20)
  target_include_directories(Tony${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(Tony${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})
  tony_use_common_headers(Tony${name})
  if(TONY_UNITY)
    tony_compile_by_folder(Tony${name} ${sources})
  endif()
endfunction()
