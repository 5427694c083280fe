add_library(facespace_testing STATIC testing.cpp)
target_link_libraries(facespace_testing PUBLIC facespace GTest::gtest_main PRIVATE hwy::hwy)
target_compile_options(facespace_testing PRIVATE ${FACESPACE_HIGHWAY_FLAGS})
add_dependencies(facespace_testing facespace_plugins)
