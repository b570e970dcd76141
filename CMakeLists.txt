cmake_minimum_required(VERSION 3.25)
project(Tony VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(TONY_WERROR "Treat compiler warnings as errors" OFF)
option(TONY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TONY_FUZZ "Build the fuzzers, with clang" OFF)
option(TONY_UNITY "Compile each folder as one unit, for a quicker clean build" OFF)
set(TONY_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Clang 19 warns inside libstdc++ 12's own std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(TONY_WERROR)
  add_compile_options(-Werror)
endif()
if(TONY_SANITIZE)
  add_compile_options(-fsanitize=${TONY_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TONY_SANITIZE})
endif()
if(TONY_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/AddTony.cmake)

# Each library may use only those before it.
foreach(library IR Parse Emit Diff VM Lower Kubernetes Link Host Build Stack Driver LSP)
  add_subdirectory(lib/${library})
endforeach()

# What an embedder links to.
add_library(Tony INTERFACE)
add_library(Tony::Tony ALIAS Tony)
target_link_libraries(Tony INTERFACE TonyDriver)

include(GNUInstallDirs)
add_subdirectory(tools/tonyc)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(TONY_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(TONY_FUZZ)
  add_subdirectory(test/fuzz)
endif()
