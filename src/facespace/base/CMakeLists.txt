facespace_layer(base
  HEADERS error.hpp files.hpp limits.hpp matrix.hpp memory.hpp options.hpp parallel.hpp progress.hpp random.hpp
          row_source.hpp samples.hpp shape.hpp text_table.hpp unicode.hpp version.hpp
  SOURCES files.cpp huge_pages.cpp matrix.cpp memory.cpp names.cpp options.cpp output_kind.cpp parallel.cpp
          processor_check.cpp progress.cpp row_source.cpp samples.cpp scratch.cpp shape.cpp temporary_names.cpp
          text_table.cpp unicode.cpp version.cpp
  LIBRARIES TBB::tbb deps::re2 deps::utf8proc deps::xxhash
  TESTS base_test.cpp lazy_test.cpp unicode_test.cpp)
set_source_files_properties(version.cpp TARGET_DIRECTORY facespace
                            PROPERTIES COMPILE_DEFINITIONS FACESPACE_VERSION="${PROJECT_VERSION}")
