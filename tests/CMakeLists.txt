facespace_layer(threads TESTS threads_test.cpp)
