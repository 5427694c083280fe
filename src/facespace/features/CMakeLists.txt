facespace_layer(features
  HEADERS
    lbp.hpp lbp_gallery.hpp
  SOURCES
    lbp.cpp lbp_gallery.cpp lbp_kernels.cpp
    edge_field.cpp
    eigenfilter_bank.cpp eigenfilter_codes.cpp eigenfilter_learning.cpp eigenfilter_match.cpp
    eigenfilter_projection.cpp eigenfilter_sketches.cpp eigenfilter_summary.cpp
    light.cpp masks.cpp wavelet.cpp
  LIBRARIES deps::opencv_core deps::opencv_imgproc
  TESTS
    eigenfilter_test.cpp lbp_test.cpp)
# LBP codes must round as OpenCV's do.
set_source_files_properties(lbp_kernels.cpp lbp_test.cpp DIRECTORY . ${PROJECT_SOURCE_DIR}
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
