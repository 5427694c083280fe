cmake_minimum_required(VERSION 4.4)
project(facespace VERSION 0.1.0 LANGUAGES CXX)

option(FACESPACE_TESTS "Build the tests" OFF)
option(FACESPACE_FUZZ "Build the fuzzers; needs Clang and the tests" OFF)
option(FACESPACE_PYTHON "Build the Python package" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Standard headers take most of the compiler's time, so a layer is compiled as one unit.
option(CMAKE_UNITY_BUILD "Compile each layer as one unit; turn it off for quicker rebuilds" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition)
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions>)  # For #embed.
add_link_options(LINKER:--as-needed)

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let checkouts in different folders share the cache. Only in its depend mode does ccache see
  # the files that #embed reads.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

include(GNUInstallDirs)
include(cmake/standard_library.cmake)
include(cmake/dependencies.cmake)
include(cmake/highway.cmake)
include(cmake/layer.cmake)

add_library(facespace SHARED)
add_library(facespace::facespace ALIAS facespace)
set_target_properties(facespace PROPERTIES UNITY_BUILD_MODE GROUP VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(facespace PUBLIC cxx_std_23)
target_compile_options(facespace PRIVATE ${FACESPACE_HIGHWAY_FLAGS})
target_link_libraries(facespace PRIVATE hwy::hwy)
# Binding its own calls at link time shortens the start of every command.
target_link_options(facespace PRIVATE LINKER:-Bsymbolic-functions)

if(FACESPACE_TESTS)
  enable_testing()
  add_custom_target(test_programs)
  add_subdirectory(src/facespace/testing)
endif()

foreach(layer IN ITEMS base linalg image store subspace dataset features render detect appearance shape recipe
                       recognize synthesis interchange channel evaluate report demo)
  add_subdirectory(src/facespace/${layer})
endforeach()

add_subdirectory(cli)
if(FACESPACE_TESTS)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)

if(FACESPACE_PYTHON)
  add_subdirectory(python)
endif()
if(FACESPACE_FUZZ)
  add_subdirectory(fuzz)
endif()
