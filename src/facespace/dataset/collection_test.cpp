#include "facespace/dataset/collection.hpp"

#include <sys/stat.h>

#include "facespace/base/error.hpp"
#include "facespace/dataset/testing.hpp"
#include "facespace/store/npy.hpp"

namespace facespace::testing {
namespace {

namespace fs = std::filesystem;

class People : public ::testing::Test {
 protected:
  void add(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) folder.write(name, pgm({4, 5}));
  }
  Texts names_in(const Collection& collection) const {
    Texts names;
    for (const Entry& entry : collection.entries)
      names.push_back(fs::path(entry.source).lexically_relative(folder.path()));
    return names;
  }

  ScratchFolder folder;
};

TEST_F(People, FoldersGiveLabelsInNaturalOrder) {
  add({"s10/1.pgm", "s2/10.pgm", "s2/9.pgm", "s2/trip/1.pgm", "Zoë Ng/a b.pgm", "שרה/1.pgm", "王/1.pgm"});
  const Collection found = collect_one(folder.path());
  EXPECT_EQ(labels_in(found), (Texts{"Zoë Ng", "s2", "s2", "s2", "s10", "שרה", "王"}));
  EXPECT_EQ(names_in(found)[1], "s2/9.pgm");
  EXPECT_EQ(names_in(found)[2], "s2/10.pgm");
}

TEST_F(People, EveryWayToPointAtThemGivesTheSameLabels) {
  add({"ann/1.pgm", "bob/1.pgm", "cy/2019/1.pgm"});
  const fs::path notes = folder.write("SOURCE.md", "Faces\n1\n2\n3\n4\n5\nSee ann/1.pgm first.\n");
  const Collection wildcard = collect(std::vector{notes, folder / "ann", folder / "bob", folder / "cy"});
  EXPECT_EQ(labels_in(wildcard), (Texts{"ann", "bob", "cy"}));
  EXPECT_EQ(wildcard.passed_over, 1);
  EXPECT_EQ(labels_in(collect(std::vector{folder / "ann/1.pgm", folder / "bob/1.pgm"})), (Texts{"ann", "bob"}));
  for (const char* name : {"ann", "ann/", "ann/."}) EXPECT_EQ(labels_in(collect_one(folder / name)), Texts{"ann"});
}

TEST_F(People, APictureBesideTheirFoldersIsNobody) {
  add({"ann/1.pgm", "cover.pgm"});
  const Collection found = collect_one(folder.path());
  EXPECT_TRUE(refuses<DataError>([&] { (void)label_of(found.entries[0]); }, {"cover.pgm", "move it"}));
}

TEST_F(People, OnlyPicturesCountAndLinksAreFollowedOnce) {
  add({"in/ann/happy.face", "in/ann/.thumb.pgm", "in/.trash/1.pgm", "in/bob/1.pgm", "out/1.pgm"});
  folder.write("in/ann/notes.txt", "P5 is a word");
  folder.write("in/ann/empty.png", "");
  ASSERT_EQ(mkfifo((folder / "in/ann/pipe.png").c_str(), 0600), 0);
  fs::create_symlink("..", folder / "in/ann/loop");
  fs::create_symlink("../..", folder / "in/ann/up");
  fs::create_symlink("../bob", folder / "in/ann/friend");
  fs::create_symlink("self", folder / "in/ann/self");
  fs::create_symlink("../out", folder / "in/cy");
  const Collection found = collect_one(folder / "in");
  EXPECT_EQ(names_in(found), (Texts{"in/ann/empty.png", "in/ann/happy.face", "in/bob/1.pgm", "in/cy/1.pgm"}));
  EXPECT_EQ(found.passed_over, 5);
}

TEST_F(People, WhatHoldsNothingIsRefusedByName) {  // Case 4.
  folder.write("empty/notes.txt", "Nothing here");
  folder.write("book.xlsx", std::string_view("PK\3\4\0\0", 6));
  for (const char* name : {"empty", "absent", "empty/notes.txt", "book.xlsx"}) {
    EXPECT_TRUE(refuses<DataError>([&] { (void)collect_one(folder / name); }, {name}));
  }
}

TEST_F(People, ABadListIsNotPassedOverAmongPictures) {
  add({"1.pgm"});
  const std::vector inputs{folder / "1.pgm", folder.write("more.txt", "1.pgm;ann\n2.pgm;bob\n")};
  EXPECT_TRUE(refuses<DataError>([&] { (void)collect(inputs); }, {"more.txt, line 2"}));
}

TEST_F(People, LabelsComeFromNamesByAPattern) {
  add({"ann_1.pgm", "bob_1.pgm", "x.pgm"});
  const Collection found = collect_one(folder.path(), {.label_from = "^(.*)_"});
  EXPECT_EQ(labels_in(found), (Texts{"ann", "bob", "?"}));
  EXPECT_TRUE(refuses<DataError>([&] { (void)label_of(found.entries[2]); }, {"x.pgm", "^(.*)_"}));
  EXPECT_EQ(labels_in(collect_one(folder.path(), {.label_from = "[a-z]+"})), (Texts{"ann", "bob", "x"}));
  EXPECT_TRUE(refuses<OptionError>([&] { (void)collect_one(folder.path(), {.label_from = "("}); }, {"label-from"}));
}

TEST(Arrays, TheAxesSayWhatTheSamplesAre) {
  const ScratchFolder folder;
  const Matrix<std::uint8_t> values = random_bytes(2, 120, 1);
  const auto load = [&](const std::vector<std::size_t>& axes) {
    return load_dataset(collect_one(folder.write("a.npy", to_npy(values, axes))).entries, {.colour = axes.size() == 4});
  };
  EXPECT_EQ(load({240}).layout, (Layout{std::nullopt, 240}));
  EXPECT_EQ(load({2, 120}).layout, (Layout{std::nullopt, 120}));
  EXPECT_EQ(load({2, 10, 12}).layout.shape, (Shape{{12, 10}}));
  EXPECT_EQ(load({2, 5, 8, 3}).layout.shape, (Shape{{8, 5}, 3}));
  EXPECT_EQ(largest_difference(load({2, 5, 8, 3}).samples, values), 0);
  EXPECT_TRUE(refuses<DataError>([&] { load({2, 3, 5, 8}); }, {"a.npy", "2 x 3 x 5 x 8"}));
  EXPECT_TRUE(refuses<DataError>([&] { load({8, 10, 3}); }, {"a.npy", "one colour picture"}));
}

TEST(Arrays, TheTypeSaysWhichValueIsWhite) {
  const ScratchFolder folder;
  const Matrix<std::uint8_t> bytes = random_bytes(2, 20, 1);
  const auto load = [&]<class T>(std::string_view dtype, T white) {
    std::string file = npy_header(dtype, std::array<std::size_t, 3>{2, 4, 5});
    for (const std::uint8_t level : bytes.values()) {
      const auto value = static_cast<T>(level * static_cast<double>(white) / 255);
      file.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    return load_dataset(collect_one(folder.write("a.npy", file)).entries).samples;
  };
  for (const Samples& samples :
       {load("u2", std::uint16_t{65535}), load("i4", 255), load("f4", 1.0F), load("f8", 255.0)}) {
    EXPECT_NE(samples.as<std::uint8_t>(), nullptr);
    EXPECT_EQ(largest_difference(samples, bytes), 0);
  }
}

TEST(Arrays, LabelsStayExactAndAreCounted) {
  const ScratchFolder folder;
  const fs::path vectors = folder.write("x.npy", to_npy(random_bytes(3, 4, 1)));
  const std::int64_t numbers[] = {(1LL << 53) + 1, INT64_MAX, -1};
  const fs::path labels =
      folder.write("y.npy", npy_header("i8", std::array<std::size_t, 1>{3}) +
                                std::string(reinterpret_cast<const char*>(numbers), sizeof numbers));
  const Collection found = collect_one(vectors, {.labels = labels});
  EXPECT_EQ(labels_in(found), (Texts{"9007199254740993", "9223372036854775807", "-1"}));
  EXPECT_EQ(found.label_kind, LabelKind::integer);
  EXPECT_EQ(found.entries[2].source, vectors.string() + "[2]");
  EXPECT_TRUE(refuses<DataError>([&] { (void)collect_one(vectors, {.labels = folder.write("y.txt", "a\nb\n")}); },
                                 {"y.txt", "2 labels for 3"}));
  EXPECT_TRUE(refuses<DataError>([&] { (void)collect_one(vectors, {.labels = folder.path()}); }, {"no labels"}));
  EXPECT_TRUE(refuses<DataError>([] { (void)collect(random_bytes(10, 4, 1), std::nullopt, Texts(9)); }, {"10", "9"}));
}

}  // namespace
}  // namespace facespace::testing
