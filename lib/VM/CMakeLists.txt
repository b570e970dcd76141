tony_add_library(VM USES TonyIR TonyParse TonyEmit
                 PRIVATE Tony::dep::re2 Tony::dep::utf8proc Tony::dep::absl_time)

# GCC would merge the ends of the interpreter's handlers, and so their jumps.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(Interpreter.cpp PROPERTIES
    COMPILE_OPTIONS -fno-crossjumping SKIP_UNITY_BUILD_INCLUSION ON)
endif()
