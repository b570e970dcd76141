tony_add_library(LSP USES TonyDriver)

# The help of a function is its row in the manual, so there is no second list.
foreach(page expressions templates)
  set(path ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  file(CONFIGURE OUTPUT ${page}.inc CONTENT "R\"manual(@text@)manual\"\n" @ONLY)
endforeach()
set_property(SOURCE Manual.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
