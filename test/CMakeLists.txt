option(TONY_NO_SKIPS "Fail a test suite that leaves a test out" OFF)

find_package(GTest REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(TONY_LIT NAMES lit.py lit llvm-lit NAMES_PER_DIR
             HINTS ${TONY_LLVM_BIN}/../build/utils/lit REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(tony-unit ${unit_sources})
# Tests run for moments, and GoogleTest's macros are slow to optimise.
target_compile_options(tony-unit PRIVATE -O0)
target_precompile_headers(tony-unit PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/CommonHeaders.h <gtest/gtest.h>)
target_include_directories(tony-unit PRIVATE ${PROJECT_SOURCE_DIR}/lib/Stack)
target_compile_definitions(tony-unit PRIVATE
  TONY_PYTHON="${Python3_EXECUTABLE}")
target_link_libraries(tony-unit PRIVATE Tony GTest::gtest_main )
set_property(SOURCE unit/NetworkTest.cpp PROPERTY COMPILE_DEFINITIONS
             TONY_TEST_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")

set(tonyc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tonyc)
add_test(NAME unit COMMAND tony-unit --gtest_brief=1)
add_test(NAME lit COMMAND Python3::Interpreter ${TONY_LIT} -sv --no-progress-bar
         --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME docs COMMAND Python3::Interpreter
         ${CMAKE_CURRENT_SOURCE_DIR}/docs.py ${tonyc} ${PROJECT_SOURCE_DIR}/docs)

# This reads the object file of each source.
if(NOT TONY_UNITY)
  add_test(NAME call-circles COMMAND Python3::Interpreter
           ${PROJECT_SOURCE_DIR}/scripts/call-circles ${PROJECT_BINARY_DIR})
endif()

if(TONY_NO_SKIPS)
  set_tests_properties(unit lit PROPERTIES FAIL_REGULAR_EXPRESSION
                       "Unsupported Tests;\\[  SKIPPED \\]")
endif()
