facespace_layer(image
  HEADERS affine.hpp arrays.hpp convert.hpp decode.hpp encode.hpp format.hpp frames.hpp image.hpp montage.hpp
          warp.hpp
  SOURCES arrays.cpp bmp.cpp codecs.cpp convert.cpp decode.cpp encode.cpp format.cpp image.cpp jpeg.cpp jpeg_write.cpp
          montage.cpp plugin.cpp png.cpp png_write.cpp pnm.cpp shrink.cpp tags.cpp unfilter.cpp
          affine.cpp byte_stream.cpp canvas.cpp frames.cpp warp.cpp y4m.cpp
  LIBRARIES deps::deflate deps::jpeg deps::opencv_core deps::opencv_imgproc
  TESTS convert_test.cpp decode_test.cpp
  TEST_LIBRARIES deps::deflate deps::opencv_core deps::opencv_imgproc)

# What the library finds beside itself when it is first needed.
add_custom_target(facespace_plugins)
configure_file(${FACESPACE_FONT} ${PROJECT_BINARY_DIR}/facespace-font.ttf COPYONLY)

function(facespace_plugin name)
  add_library(facespace-${name} MODULE plugins/${name}.cpp)
  target_link_libraries(facespace-${name} PRIVATE facespace ${ARGN})
  set_target_properties(facespace-${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        INSTALL_RPATH $ORIGIN)
  add_dependencies(facespace_plugins facespace-${name})
endfunction()

function(facespace_install_plugins)  # Takes DESTINATION and COMPONENT.
  get_target_property(modules facespace_plugins MANUALLY_ADDED_DEPENDENCIES)
  install(TARGETS ${modules} ${ARGN})
  install(FILES ${PROJECT_BINARY_DIR}/facespace-font.ttf ${ARGN})
endfunction()

facespace_plugin(gif deps::gif)
facespace_plugin(heif deps::heif)
facespace_plugin(png deps::png)
facespace_plugin(text deps::pangoft2 deps::pango deps::fontconfig deps::freetype deps::harfbuzz deps::gobject deps::glib)
facespace_plugin(tiff deps::tiff)
target_sources(facespace-tiff PRIVATE plugins/tiff_file.cpp)
facespace_plugin(webp deps::webpdemux deps::webp)
