facespace_layer(dataset
  HEADERS collection.hpp csv_writer.hpp dataset.hpp headings.hpp landmarks.hpp natural_order.hpp output_folder.hpp
          output_guard.hpp
  SOURCES array.cpp collection.cpp csv_writer.cpp dataset.cpp folder.cpp headings.cpp labels.cpp layout.cpp list.cpp
          landmarks.cpp landmarks_table.cpp numbers.cpp output_folder.cpp output_guard.cpp table.cpp
          vector_columns.cpp vectors.cpp
  LIBRARIES deps::csv deps::re2
  TESTS collection_test.cpp dataset_test.cpp landmarks_test.cpp table_test.cpp)
