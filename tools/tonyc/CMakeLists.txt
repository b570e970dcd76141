file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tonyc ${sources})
target_link_libraries(tonyc PRIVATE TonyLSP)
tony_use_common_headers(tonyc)

execute_process(COMMAND git --git-dir=${PROJECT_SOURCE_DIR}/.git rev-parse --short HEAD
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
set_property(SOURCE Help.cpp PROPERTY COMPILE_DEFINITIONS
             TONY_VERSION="${PROJECT_VERSION}" TONY_COMMIT="${commit}")

# Start-up is much of a small build: relocating and loading the C++ library
# would each take longer than the build itself.
if(NOT TONY_SANITIZE AND NOT TONY_FUZZ)
  target_link_options(tonyc PRIVATE -no-pie -static-libstdc++ -static-libgcc
                      LINKER:--gc-sections,--as-needed)
  # Only some linkers take a script that adds to their own.
  include(CheckLinkerFlag)
  set(order ${CMAKE_CURRENT_SOURCE_DIR}/CodeOrder.ld)
  check_linker_flag(CXX "LINKER:-T,${order}" TONY_ORDERS_CODE)
  if(TONY_ORDERS_CODE)
    target_link_options(tonyc PRIVATE "LINKER:-T,${order}")
    set_property(TARGET tonyc APPEND PROPERTY LINK_DEPENDS ${order})
  endif()
endif()

add_custom_command(TARGET tonyc POST_BUILD BYPRODUCTS tonyc.1
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/man-page $<TARGET_FILE:tonyc> > tonyc.1)
