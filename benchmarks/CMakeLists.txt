add_executable(survey_in_cpp survey/in_cpp.cpp)
target_link_libraries(survey_in_cpp PRIVATE facespace)
target_compile_options(survey_in_cpp PRIVATE -O1)

add_executable(kernel_shares kernels.cpp)
target_link_libraries(kernel_shares PRIVATE facespace hwy::hwy)
target_include_directories(kernel_shares PRIVATE .)
target_compile_options(kernel_shares PRIVATE ${FACESPACE_HIGHWAY_FLAGS})

set_target_properties(survey_in_cpp kernel_shares PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
