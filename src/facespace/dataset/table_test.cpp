#include "facespace/base/error.hpp"
#include "facespace/dataset/csv_writer.hpp"
#include "facespace/dataset/testing.hpp"
#include "facespace/store/npy.hpp"

namespace facespace::testing {
namespace {

class Tables : public ::testing::Test {
 protected:
  Tables() {
    for (const char* name : {"a/1.pgm", "b/2", "Ng, Zoë/3.pgm"}) folder.write(name, pgm({4, 5}));
  }
  Collection read(std::string_view text) { return collect_one(folder.write("list.csv", text)); }
  ::testing::AssertionResult refused(std::string_view text, std::initializer_list<std::string_view> words) {
    return refuses<DataError>(
        [&] {
          for (const Entry& entry : read(text).entries) (void)label_of(entry);
        },
        words);
  }

  ScratchFolder folder;
};

TEST_F(Tables, AListLoadsAsPeopleSaveIt) {  // Case 12.
  const std::u16string wide = u"\ufeffa/1.pgm\tZoë\r\nb/2\t007\r\n";
  for (const std::string& text : Texts{
           "a/1.pgm;Zoë\nb/2;007",
           "a/1.pgm Zoë\nb/2   007\n",
           "a/1.pgm\tZoë\rb/2\t007\r",
           "\ufeffa\\1.pgm;Zoë;Zoë Ng\r\n\r\n;;\r\nb\\2;007\r\n",
           "\"a/1.pgm\" , \"Zoë\"\n,,,\n b/2 , 007 ,,\n",
           "sep=|\nFaces, 2024\n\nLABEL|Note|File Name\nZoë|x;y|a/1.pgm\n007||b/2\n",
           "Our faces v1.2;;\nDatei;Wer\na/1.pgm;Zoë\nb/2;007\n",
           ",path,label\n0,a/1.pgm,Zoë\n,path,label\n1,b/2,007\n",
           "# made by hand\nZoë;a/1.pgm\n# b/3.pgm is lost\n007;b/2\n",
           (folder / "a/1.pgm").string() + ";Zoë\nb/2;007\n",
           std::string(reinterpret_cast<const char*>(wide.data()), 2 * wide.size()),
       }) {
    const Collection list = read(text);
    ASSERT_EQ(labels_in(list), (Texts{"Zoë", "007"})) << text;
    EXPECT_EQ(list.entries[0].source, folder / "a/1.pgm") << text;
    EXPECT_EQ(list.entries[1].source, folder / "b/2") << text;
  }
}

TEST_F(Tables, TheFilesThatExistDecideTheSeparator) {
  EXPECT_EQ(labels_in(read("Ng, Zoë/3.pgm\n")), Texts{"?"});
  EXPECT_EQ(labels_in(read("a/1.pgm;Ng, Zoë\n")), Texts{"Ng, Zoë"});
  EXPECT_EQ(labels_in(read("a/1.pgm,Ng; Zoë\n")), Texts{"Ng; Zoë"});
}

TEST_F(Tables, OtherColumnsAreKeptAndPathsMayStartAtTheWorkingDirectory) {
  EXPECT_EQ(read("a/1.pgm;7;Ann").entries[0].columns.at("name"), "Ann");
  EXPECT_EQ(read("Name,Path,Label,Light\nAnn,a/1.pgm,7,left").entries[0].columns,
            (std::map<std::string, std::string>{{"light", "left"}, {"name", "Ann"}}));
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder / "a");
  EXPECT_EQ(read("1.pgm;7").entries[0].source, "1.pgm");
  std::filesystem::current_path(before);
}

TEST_F(Tables, ANoBreakSpaceMakesNoSecondPerson) {
  EXPECT_EQ(labels_in(read("b/2;Ann\u00a0Lee\u00a0\nb/2;Ann Lee\nb/2;B\u00a0C\n")),
            (Texts{"Ann Lee", "Ann Lee", "B\u00a0C"}));
}

TEST_F(Tables, ABadLineIsNamed) {  // Case 13.
  EXPECT_TRUE(refused("a/1.pgm;x\n\nb/2\n", {"list.csv, line 3", "no label"}));
  EXPECT_TRUE(refused("a/1.pgm;\"x\r\ny\"\r\nb/9.png;y\r\n", {"line 3", "b/9.png"}));
  EXPECT_TRUE(refused("b/9;x\na/1.pgm;y\n", {"line 1", "b/9"}));
  EXPECT_TRUE(refused("path;label\nb/9.png;x\n", {"line 2", "b/9.png"}));
  EXPECT_TRUE(refused("a/1.pgm;x\n;y\n", {"line 2", "no path"}));
  EXPECT_TRUE(refused("a/1.pgm;x\nb/2;\"y\nb/2;\"z\"\n", {"line 2", "quote"}));
  EXPECT_TRUE(refused("path,label\na/1.pgm,Ng, Zoë\n", {"line 2", "quotes"}));
  EXPECT_TRUE(refused("a/1.pgm;x\nb/2;Zo\xeb\n", {"line 2", "UTF-8"}));
}

TEST_F(Tables, WhatIsWrittenIsReadBackAndRunsNoFormula) {
  const Texts labels{"=1+1", "'=x",   "@a",         "-1",    "-1+a", "+x",  "it's",
                     "'",    "a;b,c", "say \"hi\"", " pad ", "a\nb", "\tx", "#1"};
  for (const char separator : {';', ',', '\t'}) {
    CsvWriter writer(separator);
    writer.row({"path", "label"});
    for (const std::string& label : labels) writer.row({"Ng, Zoë/3.pgm", label});
    EXPECT_EQ(labels_in(read(writer.str())), labels);
  }
  CsvWriter writer;
  writer.text("=A1").text("-x").text("-1").number(-0.1F).number(1e-30).end_row();
  EXPECT_EQ(writer.str(), "'=A1,'-x,-1,-0.1,1e-30\n");
}

TEST_F(Tables, VectorsLoadAsPeopleSaveThem) {
  const double values[] = {1.5, -2, 300, 0.25};
  for (const char* text : {
           "ann,1.5,-2\nbob,3e2,.25\n",
           "1,5;-2;ann\r\n;;\r\n300;0,25;bob\r\n",
           "Results 2024\n\nx\tClass\ty\n+1.5\tann\t\u22122\n300\tbob\t0.25\n",
           ",0,1,label\n0,1.5,-2,ann\n1,300,0.25,bob\n",
           "path,label,c1,c2\nvectors[0],ann,\"1,5\",-2\nvectors[1],bob,300,\"0,25\"\n",
           "label,x,y,note\nann,1.5,-2,checked\n# a remark\nbob,300,0.25,\n",
           "# x y label\n 1.5   -2 ann\n300 0.25 bob\n",
       }) {
    const Collection table = read(text);
    EXPECT_EQ(labels_in(table), (Texts{"ann", "bob"})) << text;
    EXPECT_EQ(largest_difference(load_dataset(table.entries).samples, ConstView<double>(values, 2, 2)), 0) << text;
  }
  EXPECT_EQ(labels_in(read("label,x\n007,1\n7,2\n")), (Texts{"007", "7"}));
  EXPECT_EQ(load_dataset(read("1,5\n2,5\n").entries).layout.values, 2);
}

TEST_F(Tables, DoubtfulVectorsAreRefused) {
  EXPECT_TRUE(refused("a;1,234;5\n", {"line 1", "1,234", "thousands"}));
  EXPECT_TRUE(refused("a;1,5;2\nb;1.234;5\n", {"1,5", "1.234", "line 2"}));
  EXPECT_TRUE(refused("a,1,2\nb,1\n", {"line 2", "2 cells"}));
  EXPECT_TRUE(refused("a,1,2\nb,1,2,3\n", {"line 2", "4 cells"}));
  EXPECT_TRUE(refused("a,1,,3\nb,1,2,3\n", {"line 1", "column 3"}));
  EXPECT_TRUE(refused("#DIV/0!,2\n1,2\n1,2\n", {"line 1", "#DIV/0!"}));
  EXPECT_TRUE(refused("1.234,5;2\n", {"line 1", "thousands"}));
  EXPECT_TRUE(refused("a,1,2\nb,1,2\nTotal,2,4\n", {"line 3", "sum"}));
  EXPECT_TRUE(refused("1,2\n1,2\n1,x\n", {"line 3", "'x'"}));
  EXPECT_TRUE(refused("0,1,2,3,4\n5,3,1,2,2\n", {"line 1", "header"}));
  EXPECT_TRUE(refused("id,label,a,,b,,,c,2.b1,5 #2x# x ~\n# ,ob,,bob,0", {}));  // Only a header and a remark.
}

TEST_F(Tables, LabelsLoadAsPeopleSaveThem) {
  const std::filesystem::path vectors = folder.write("x.npy", to_npy(random_bytes(2, 4, 1)));
  const auto labels = [&](std::string_view text) {
    return labels_in(collect_one(vectors, {.labels = folder.write("y.txt", text)}));
  };
  for (const char* text : {"Ng, Zoë\n007", "\ufeff\"Ng, Zoë\"\r\n\r\n007\r\n;;\r\n",
                           "Our people\nLabel\nNg, Zoë\n007\n", "id;label\n1;Ng, Zoë\n2;007\n", "Ng, Zoë;;\n007;;\n"}) {
    EXPECT_EQ(labels(text), (Texts{"Ng, Zoë", "007"})) << text;
  }
  EXPECT_EQ(labels("person\nother\n"), (Texts{"person", "other"}));
  EXPECT_EQ(labels("subject 1\nsubject 2\n"), (Texts{"subject 1", "subject 2"}));
  EXPECT_TRUE(refuses<DataError>([&] { labels("label\nann\n"); }, {"1 label for 2"}));
}

}  // namespace
}  // namespace facespace::testing
