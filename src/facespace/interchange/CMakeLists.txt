facespace_layer(interchange
  HEADERS interchange.hpp opencv_file.hpp opencv_recognizer.hpp
  SOURCES
    export.cpp export_npz.cpp export_opencv.cpp import.cpp opencv_base64.cpp
    opencv_file.cpp opencv_numbers.cpp opencv_read.cpp opencv_recognizer.cpp opencv_text.cpp opencv_write.cpp
  LIBRARIES deps::deflate deps::minizip deps::opencv_core
  TESTS interchange_test.cpp opencv_file_test.cpp)
