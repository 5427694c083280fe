facespace_layer(subspace
  HEADERS lda.hpp pca.hpp statistics.hpp streaming.hpp subspace.hpp
  SOURCES discriminant.cpp lda.cpp pca.cpp stored.cpp subspace.cpp
          factors.cpp feature_scales.cpp scatter_sums.cpp statistics.cpp statistics_fit.cpp statistics_stored.cpp
          stream_plan.cpp streaming.cpp
  TESTS scaling_test.cpp subspace_test.cpp)
