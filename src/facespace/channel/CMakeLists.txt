facespace_layer(channel
  HEADERS follower.hpp labelling.hpp
  SOURCES answers.cpp baselines.cpp bonds.cpp bursts.cpp clusters.cpp corrected.cpp enrolling.cpp follower.cpp forest.cpp graph.cpp labelling.cpp outputs.cpp
          preference.cpp space.cpp tracked_pca.cpp yardstick.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  TESTS channel_test.cpp)
