facespace_layer(appearance
  HEADERS appearance.hpp
  SOURCES appearance.cpp compositional.cpp cutout.cpp edge_map.cpp entries.cpp examples.cpp fitting.cpp geometry.cpp
          mesh.cpp options.cpp portrait.cpp regression.cpp rehearsal.cpp resample.cpp ridge.cpp shape_model.cpp
          starts.cpp storage.cpp texture_level.cpp training.cpp
  LIBRARIES deps::opencv_core deps::opencv_imgproc
  TESTS appearance_test.cpp
  TEST_LIBRARIES deps::opencv_core deps::opencv_imgproc)
