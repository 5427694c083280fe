# `cmake --install`, and the package that find_package(facespace) reads. The library is shared and its headers show no
# dependency, so the package needs nothing else.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/facespace)
install(TARGETS facespace EXPORT facespace FILE_SET HEADERS)
install(TARGETS facespace_cli)
facespace_install_plugins(DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT facespace NAMESPACE facespace:: FILE facespace-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(facespace-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/facespace-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE NOTICE.md TYPE DOC)
set(data ${CMAKE_INSTALL_DATADIR})
install(FILES cli/completions/facespace.bash DESTINATION ${data}/bash-completion/completions RENAME facespace)
install(FILES cli/completions/facespace.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES cli/completions/facespace.zsh DESTINATION ${data}/zsh/site-functions RENAME _facespace)
