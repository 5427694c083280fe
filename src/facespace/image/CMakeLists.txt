facespace_layer(image
  HEADERS affine.hpp arrays.hpp caption.hpp convert.hpp decode.hpp encode.hpp format.hpp frames.hpp image.hpp montage.hpp
          warp.hpp
  SOURCES arrays.cpp codecs.cpp convert.cpp decode.cpp encode.cpp format.cpp image.cpp jpeg.cpp montage.cpp png.cpp
          png_write.cpp pnm.cpp shrink.cpp tags.cpp unfilter.cpp
          affine.cpp byte_stream.cpp caption.cpp frames.cpp warp.cpp y4m.cpp
  LIBRARIES deps::deflate deps::exif deps::jpeg deps::opencv_core deps::opencv_imgproc
  TESTS convert_test.cpp decode_test.cpp
  TEST_LIBRARIES deps::deflate deps::opencv_core deps::opencv_imgproc)

add_library(facespace_magick MODULE magick.cpp)
target_link_libraries(facespace_magick PRIVATE facespace deps::magick gomp)
set_target_properties(facespace_magick PROPERTIES PREFIX "" OUTPUT_NAME facespace-magick
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN)
