facespace_layer(recognize
  HEADERS
    answer.hpp file_edits.hpp gallery.hpp inspect.hpp photos.hpp recognizer.hpp shares.hpp synthetic_gallery.hpp
    train_options.hpp
  SOURCES
    answer.cpp any_face.cpp calibrate.cpp calibration.cpp cohort.cpp decider.cpp editing.cpp encoder.cpp evidence.cpp
    face_check.cpp face_space.cpp file_edits.cpp gallery.cpp identify.cpp image_keys.cpp impostor_scores.cpp inspect.cpp
    instalments.cpp lone_distance.cpp methods.cpp model.cpp named_rows.cpp pair_distances.cpp photos.cpp
    picture_quality.cpp recognizer.cpp shares.cpp storage.cpp synthetic_gallery.cpp train_options.cpp
    training.cpp training_memory.cpp trial.cpp twins.cpp user_calibration.cpp
    eigenfeatures/encoder.cpp eigenfeatures/parts.cpp
    eigenfilters/encoder.cpp eigenfilters/index.cpp eigenfilters/query.cpp eigenfilters/shortlist.cpp
    eigenfilters/training.cpp
    lbph/encoder.cpp
    lighting/cone.cpp lighting/encoder.cpp
    subspaces/encoder.cpp subspaces/index.cpp subspaces/joint_basis.cpp subspaces/kept_sums.cpp
    subspaces/point_search.cpp subspaces/training.cpp
  TESTS
    editing_test.cpp recognize_test.cpp
    eigenfilters/eigenfilter_test.cpp
    subspaces/point_search_test.cpp)
