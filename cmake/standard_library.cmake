# Requires GCC 16's standard library, and links it so that the binaries also run where the system's is older.
try_compile(has_gcc_16 SOURCE_FROM_CONTENT release.cpp [[
  #include <version>
  static_assert(_GLIBCXX_RELEASE >= 16);
  int main() {}
]] NO_CACHE)
if(NOT has_gcc_16)
  message(FATAL_ERROR "facespace needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}: set CXX to a newer g++, and configure again with --fresh")
endif()

# Each binary gets a private copy of the parts that it uses. What a process must have only once (operator new and
# delete, the guards of statics, and the record of exceptions in flight) is left to the system's libstdc++.so.6.
find_file(FACESPACE_LIBSTDCXX libstdc++.a PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
block(PROPAGATE CMAKE_CXX_STANDARD_LIBRARIES)
  set(archive ${PROJECT_BINARY_DIR}/libstdc++-private.a)
  execute_process(COMMAND ${CMAKE_AR} t ${FACESPACE_LIBSTDCXX} OUTPUT_VARIABLE members COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" members "${members}")
  list(FILTER members INCLUDE REGEX "^(new_op.*|del_op.*|new_handler|guard|eh_globals)\\.o$")
  execute_process(COMMAND ${CMAKE_STRIP} --strip-debug ${FACESPACE_LIBSTDCXX} -o ${archive} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_AR} d ${archive} ${members} COMMAND_ERROR_IS_FATAL ANY)
  # The static libgcc has arithmetic that an older libgcc_s.so.1 lacks.
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " \"${archive}\" -lgcc")
endblock()
add_link_options(LINKER:--exclude-libs,libstdc++-private.a LINKER:--gc-sections)
