facespace_layer(detect
  HEADERS detector.hpp distance_map.hpp face.hpp scale_space.hpp search.hpp training.hpp
  SOURCES bank.cpp bank_training.cpp cascade.cpp cascade_file.cpp cascade_training.cpp channels.cpp clutter.cpp
          detector.cpp distance_map.cpp eye_finder.cpp fourier.cpp pyramid.cpp scale_space.cpp scenes.cpp search.cpp
          training.cpp windows.cpp
  LIBRARIES deps::opencv_core deps::opencv_imgproc
  TESTS detect_test.cpp
  TEST_LIBRARIES deps::opencv_core deps::opencv_imgproc)

add_subdirectory(frontal EXCLUDE_FROM_ALL)
