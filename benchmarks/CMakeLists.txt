add_executable(survey_in_cpp survey/in_cpp.cpp)
target_link_libraries(survey_in_cpp PRIVATE facespace)
target_compile_options(survey_in_cpp PRIVATE -O1)
set_target_properties(survey_in_cpp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
