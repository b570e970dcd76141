# What `cmake --install` installs, and the two Debian packages that CPack makes of it.

include(CMakePackageConfigHelpers)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS tonyc COMPONENT Program)
install(FILES ${PROJECT_BINARY_DIR}/tools/tonyc/tonyc.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT Program)
install(FILES tools/tonyc/completion/tonyc.bash RENAME tonyc
        DESTINATION ${data}/bash-completion/completions COMPONENT Program)
install(FILES tools/tonyc/completion/_tonyc
        DESTINATION ${data}/zsh/vendor-completions COMPONENT Program)
install(FILES README.md DESTINATION ${data}/doc/tonyc COMPONENT Program)
install(DIRECTORY docs editors examples DESTINATION ${data}/doc/tonyc COMPONENT Program)

# These libraries are linked into the program, so their notices go with it. Debian
# keeps one in each package's folder, and other systems can name theirs with
# -DTONY_NOTICE_name=FILE.
string(REGEX MATCH "llvm-[0-9]+" llvm_package ${TONY_LLVM_LIB})
set(linked_names abseil hiredis libstdc++ llvm ncurses re2 utf8proc yaml-cpp)
set(linked_packages libabsl-dev libhiredis-dev libstdc++6 ${llvm_package}-dev libncurses-dev
                    libre2-dev libutf8proc-dev libyaml-cpp-dev)
foreach(name package IN ZIP_LISTS linked_names linked_packages)
  find_file(TONY_NOTICE_${name} NAMES copyright LICENSE COPYING NO_DEFAULT_PATH
            PATHS /usr/share/doc/${package} /usr/share/licenses/${name})
  if(TONY_NOTICE_${name})
    install(FILES ${TONY_NOTICE_${name}} RENAME ${name}.txt
            DESTINATION ${data}/doc/tonyc/notices COMPONENT Program)
  else()
    message(WARNING "The licence notice of ${name} was not found, so it will not be installed. "
                    "-DTONY_NOTICE_${name}=FILE names it.")
  endif()
endforeach()

get_property(libraries GLOBAL PROPERTY TONY_LIBRARIES)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Tony)
install(TARGETS Tony ${libraries} EXPORT TonyTargets COMPONENT Library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tony TYPE INCLUDE COMPONENT Library)
install(EXPORT TonyTargets NAMESPACE Tony:: DESTINATION ${package} COMPONENT Library)
configure_file(cmake/TonyConfig.cmake.in TonyConfig.cmake @ONLY)
write_basic_package_version_file(TonyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/TonyConfig.cmake
              ${PROJECT_BINARY_DIR}/TonyConfigVersion.cmake
        DESTINATION ${package} COMPONENT Library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tonyc maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler for Tony builds and layered stacks")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME tonyc)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# libcurl is loaded on first use, so no scan of the program finds it.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "libcurl4, ca-certificates, tzdata")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libtony-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "${llvm_package}-dev, libabsl-dev, libcurl4, libhiredis-dev, libncurses-dev, \
libre2-dev, libutf8proc-dev, libyaml-cpp-dev")
include(CPack)
