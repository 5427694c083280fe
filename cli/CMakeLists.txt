add_executable(facespace_cli
  align.cpp
  appearance.cpp
  commands.cpp
  completion.cpp
  console.cpp
  demo.cpp
  detect.cpp
  edit.cpp
  evaluate.cpp
  help.cpp
  inspect.cpp
  interchange.cpp
  label.cpp
  main.cpp
  parse.cpp
  paths.cpp
  photos.cpp
  query.cpp
  results.cpp
  shape.cpp
  synthesis.cpp
  train.cpp
  verb.cpp)
# CLI11 is slow to compile, so a change to a verb should not repeat that.
set_source_files_properties(parse.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(facespace_cli PRIVATE facespace CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(facespace_cli facespace_plugins)
# The work is done in the library, so a quick build matters more here than quick code.
target_compile_options(facespace_cli PRIVATE -O1)
set_target_properties(facespace_cli PROPERTIES OUTPUT_NAME facespace RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
