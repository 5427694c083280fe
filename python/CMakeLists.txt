# The Python package. In an ordinary build it is put together in BUILD/python, ready for PYTHONPATH.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module Development.SABIModule)
if(NOT Python_FOUND)
  facespace_missing("Python's headers" python3-dev)
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "facespace needs nanobind: run ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# With nanobind's backend in a package of its own, one module serves every Python from 3.10 on.
nanobind_add_module(_core BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend NB_SUPPRESS_WARNINGS
  bindings/appearance.cpp
  bindings/demo.cpp
  bindings/detect.cpp
  bindings/estimators.cpp
  bindings/channel.cpp
  bindings/evaluate.cpp
  bindings/file_edits.cpp
  bindings/input.cpp
  bindings/module.cpp
  bindings/opencv.cpp
  bindings/photos.cpp
  bindings/recognizer.cpp
  bindings/shape.cpp
  bindings/shares.cpp
  bindings/support.cpp
  bindings/unlock.cpp)
target_link_libraries(_core PRIVATE facespace)
add_dependencies(_core facespace_plugins)

if(SKBUILD)
  # A wheel cannot hold symbolic links, so the library goes in under the name that the loader asks for.
  install(FILES $<TARGET_FILE:facespace> RENAME $<TARGET_SONAME_FILE_NAME:facespace>
          DESTINATION facespace COMPONENT python)
  set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS _core DESTINATION facespace COMPONENT python)
  facespace_install_plugins(DESTINATION facespace COMPONENT python)
  set_target_properties(facespace_cli PROPERTIES INSTALL_RPATH $ORIGIN/..)
  install(TARGETS facespace_cli DESTINATION facespace/bin COMPONENT python)
else()
  set(package ${CMAKE_CURRENT_BINARY_DIR}/facespace)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS facespace/*)
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
