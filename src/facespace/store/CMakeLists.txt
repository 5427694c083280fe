facespace_layer(store
  HEADERS archive.hpp model_file.hpp npy.hpp
  SOURCES archive.cpp descriptor_vfs.cpp locked_file.cpp model_file.cpp model_target.cpp npy.cpp part_reader.cpp
          part_writer.cpp sqlite.cpp
  LIBRARIES SQLite3::SQLite3 deps::re2 deps::xxhash
  TESTS store_test.cpp
  TEST_LIBRARIES SQLite3::SQLite3)
