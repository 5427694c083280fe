# A relative path lets checkouts in different folders share the compiler's cache.
file(RELATIVE_PATH unguided ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/unguided.txt)
target_compile_options(facespace PRIVATE -fsanitize=fuzzer-no-link -fsanitize-coverage-ignorelist=${unguided})

add_executable(facespace_fuzz archive_edits.cpp frames.cpp main.cpp model_files.cpp opencv.cpp tables.cpp toy_models.cpp)
target_link_libraries(facespace_fuzz PRIVATE facespace_testing deps::deflate)
target_link_options(facespace_fuzz PRIVATE -fsanitize=fuzzer)
