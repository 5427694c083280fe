#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "facespace/base/files.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/temporary_names.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/store/npy.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {
namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::refuses;

std::string npy_with(const std::string& header, const std::string& values) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + values;
}

NpyArray read_npy_of(const std::string& bytes) { return read_npy(testing::ScratchFolder().write("a.npy", bytes)); }

Archive example(std::size_t rows = 300, std::uint64_t seed = 1) {
  Archive archive;
  archive.put("pixels", testing::random_bytes(rows, 10'000, seed));
  archive.put("numbers", testing::gaussian_matrix(3, 5, seed));
  archive.put("none", Matrix<float>(0, 7));
  archive.put_texts("labels", {"Zoë", "007", "", "a\0b"s, "\xff"});
  return archive;
}

bool same(const Archive& a, const Archive& b) {
  return a.all_texts() == b.all_texts() &&
         std::ranges::equal(a.all_arrays(), b.all_arrays(), [](const auto& x, const auto& y) {
           return x.first == y.first && to_npy(x.second) == to_npy(y.second);
         });
}

void run_sql(const fs::path& path, const char* sql) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(database);
}

TEST(Npy, KeepsShapeAndValues) {
  const Matrix<double> values = testing::gaussian_matrix(4, 6, 1);
  const std::vector<std::size_t> shape{4, 2, 3};
  const NpyArray read = read_npy_of(to_npy(values, shape));
  EXPECT_EQ(read.shape, shape);
  EXPECT_TRUE(std::ranges::equal(read.values.to<double>().values(), values.values()));
}

TEST(Npy, ReadsBigEndianFortranOrderAndHalfFloats) {
  const NpyArray turned = read_npy_of(
      npy_with("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", "\0\1\0\4\0\2\0\5\0\3\xff\xfa"s));
  EXPECT_TRUE(std::ranges::equal(turned.values.to<float>().values(), std::array<float, 6>{1, 2, 3, 4, 5, -6}));
  const NpyArray half =
      read_npy_of(npy_with("{'descr': '<f2', 'fortran_order': False, 'shape': (2,), }", "\0\x3e\0\xc0"s));
  EXPECT_TRUE(std::ranges::equal(half.values.to<float>().values(), std::array{1.5F, -2.F}));
}

TEST(Npy, GivesLabelsAsExactText) {
  const auto texts = [](const std::string& descr, const std::string& values) {
    return parse_npy_texts(npy_with("{'descr': '" + descr + "', 'fortran_order': False, 'shape': (1,), }", values),
                           "a");
  };
  EXPECT_EQ(texts("<i8", "\1\0\0\0\0\0\x20\0"s), std::vector{"9007199254740993"s});
  EXPECT_EQ(texts("<U3", "Z\0\0\0\xeb\0\0\0\0\0\0\0"s), std::vector{"Zë"s});
  EXPECT_EQ(texts("|S4", "ann\0"s), std::vector{"ann"s});
}

TEST(Npy, ReadsHeadersOfPython2AndOfOtherWriters) {
  for (const char* header : {"{'descr': '|u1', 'fortran_order': False, 'shape': (1L, 2L), }",
                             R"({"shape" : ( 1 , 2 ), "descr":"<u1", "fortran_order":False})"}) {
    EXPECT_EQ(read_npy_of(npy_with(header, "xx")).shape, (std::vector<std::size_t>{1, 2}));
  }
}

TEST(Npy, RefusesWhatItCannotHold) {
  const auto parse = [](const std::string& header) { return [=] { (void)read_npy_of(npy_with(header, "xx")); }; };
  EXPECT_TRUE(
      refuses<DataError>(parse("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }"), {"a.npy", "objects"}));
  EXPECT_TRUE(refuses<DataError>(parse("{'descr': '|u1', 'fortran_order': False, 'shape': (4294967296, 4294967296), }"),
                                 {"cut off"}));
  EXPECT_TRUE(refuses<DataError>([] { (void)read_npy_of("path;label\nand so on"); }, {"not a .npy"}));
}

TEST(ModelFile, ComesBackWholeFromFileAndBytes) {
  const testing::ScratchFolder folder;
  const fs::path path = folder / "file:מודל ?.fsp";
  save_archive(example(), path);
  EXPECT_TRUE(same(load_archive(path), example()));
  EXPECT_TRUE(same(archive_from_bytes(archive_to_bytes(example())), example()));
  EXPECT_TRUE(same(archive_from_bytes(read_file(path)), example()));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(ModelFile, SaysWhyItRefuses) {  // Case 48.
  const testing::ScratchFolder folder;
  const std::string good = archive_to_bytes(example());
  const auto load = [&](const std::string& bytes, const char* sql = nullptr) {
    const fs::path path = folder.write("m.fsp", bytes);
    if (sql != nullptr) run_sql(path, sql);
    return [=] { (void)load_archive(path); };
  };
  EXPECT_TRUE(refuses<ModelError>(load(""), {"m.fsp", "not a facespace model"}));
  EXPECT_TRUE(refuses<ModelError>(load(std::string(999, 'x')), {"not a facespace model"}));
  EXPECT_TRUE(refuses<ModelError>(load("", "CREATE TABLE t(a)"), {"not a facespace model"}));
  EXPECT_TRUE(refuses<ModelError>(load(good.substr(0, good.size() / 2)), {"cut off"}));
  EXPECT_TRUE(refuses<ModelError>(load(good.substr(0, good.size() - 1)), {"cut off"}));
  EXPECT_TRUE(refuses<ModelError>(load(good, "PRAGMA user_version=99"), {"version 99"}));
  EXPECT_TRUE(refuses<ModelError>(load(good, "DELETE FROM parts WHERE part=2"), {"damaged"}));
  EXPECT_TRUE(refuses<ModelError>(load(good, "DELETE FROM parts WHERE name='labels'"), {"damaged"}));
  EXPECT_TRUE(refuses<ModelError>(load(good, "CREATE VIEW v AS SELECT 1"), {"view 'v'"}));
  EXPECT_TRUE(refuses<FileError>([&] { (void)load_archive(folder / "absent.fsp"); }, {"absent.fsp"}));
}

TEST(ModelFile, ALargeOneIsReadAndCheckedWholeByAllThreads) {
  const testing::ScratchFolder folder;
  const Archive large = example(1000);
  const std::string good = archive_to_bytes(large);
  EXPECT_TRUE(same(archive_from_bytes(good), large));
  EXPECT_TRUE(same(load_archive(folder.write("m.fsp", good)), large));
  for (std::size_t row = 7; row < 1000; row += 199) {
    std::string bytes = good;
    const auto* pixels =
        reinterpret_cast<const char*>(large.view<std::uint8_t>("pixels", 1000, 10'000).row(row).data());
    bytes.at(bytes.find(pixels, 0, 16)) ^= 1;
    EXPECT_TRUE(refuses<ModelError>([&] { return archive_from_bytes(bytes); }, {"damaged"})) << "row " << row;
  }
}

TEST(ModelFile, AnEmptyArrayCannotClaimAHugeSide) {
  Archive archive;
  archive.put("none", Matrix<float>(0, std::size_t{1} << 40));
  EXPECT_TRUE(refuses<ModelError>([&] { return archive_from_bytes(archive_to_bytes(archive)); }, {"damaged"}));
}

TEST(ModelFile, AChangedByteIsRefusedOrHarmless) {
  const Archive original = example(1);
  const std::string good = archive_to_bytes(original);
  std::size_t refused = 0;
  for (std::size_t i = 0; i < good.size(); i += 37) {
    std::string bytes = good;
    bytes[i] = static_cast<char>(bytes[i] ^ 0x14);
    try {
      EXPECT_TRUE(same(archive_from_bytes(bytes), original)) << "byte " << i;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GE(refused, 10'000 / 37);
}

TEST(ModelFile, AnInterruptedSaveLeavesTheOldFileAlone) {
  const testing::ScratchFolder folder;
  save_archive(example(), folder / "m.fsp");
  {
    const Observer stop([](const Progress&) { return false; });
    const Archive other = example(300, 2);
    std::this_thread::sleep_for(std::chrono::milliseconds(110));
    EXPECT_THROW(save_archive(other, folder / "m.fsp"), Cancelled);
  }
  EXPECT_TRUE(same(load_archive(folder / "m.fsp"), example()));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(ModelFile, ItsNextUserDeletesWhatAKilledSaveLeftButNotWhatIsBeingWritten) {
  const testing::ScratchFolder folder;
  const std::filesystem::path path = folder / "m.fsp";
  save_archive({}, path);
  Descriptor writer;
  const auto create = [&](const std::filesystem::path& name) {
    writer = Descriptor(open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600));
    return writer.number() >= 0 && flock(writer.number(), LOCK_EX) == 0;
  };
  const std::filesystem::path part = claim_temporary_name(path, create);
  save_archive({}, path);
  EXPECT_TRUE(exists(part));
  writer = Descriptor();
  static_cast<void>(load_archive(path));
  EXPECT_FALSE(exists(part));
}

TEST(ModelFile, CanBeWrittenInPieces) {
  const testing::ScratchFolder folder;
  const Archive whole = example();
  ModelFileWriter writer(folder / "m.fsp");
  writer.append("pixels", whole.array("pixels").middle_rows(0, 170));
  Archive rest = whole;
  rest.put("pixels", {whole.array("pixels").middle_rows(170, 130), nullptr});
  writer.append(rest);
  EXPECT_TRUE(fs::is_empty(folder.path()));
  writer.commit();
  EXPECT_TRUE(same(load_archive(folder / "m.fsp"), whole));
}

TEST(ModelFile, APartialReadChecksWhatItReadsAndNoMore) {
  const testing::ScratchFolder folder;
  save_archive(example(), folder / "m.fsp");
  run_sql(folder / "m.fsp", "UPDATE parts SET hash=0 WHERE part=1");
  const ModelFileEditor editor(folder / "m.fsp");
  const Archive read =
      editor.read([](std::string_view name) { return name == "pixels" ? Extent::first_item : Extent::all; });
  EXPECT_EQ(read.all_texts(), example().all_texts());
  EXPECT_EQ(to_npy(read.array("pixels")), to_npy(example().array("pixels").middle_rows(0, 1)));
  EXPECT_THROW((void)editor.read([](std::string_view /*name*/) { return Extent::all; }), ModelError);
}

/// Adds a row and a label, in place or by replacing the file.
void add_one_row(const fs::path& path, bool in_place) {
  ModelFileEditor editor(path);
  const std::size_t count = in_place ? 1 : editor.read().texts("labels").size() + 1;
  Archive archive;
  archive.put("pixels", testing::random_bytes(count, 9000, count));
  archive.put_texts("labels", std::vector(count, "a"s));
  in_place ? std::move(editor).append(archive) : std::move(editor).replace(archive);
}

TEST(ModelFile, NothingIsAppendedToAFileThatTookItsPlace) {
  const testing::ScratchFolder folder;
  const fs::path path = folder / "m.fsp";
  const Archive other = example(40, 2);
  for (const bool moved : {true, false}) {
    save_archive(example(3), path);
    save_archive(other, folder / "other.fsp");
    {
      ModelFileEditor editor(path);
      moved ? fs::rename(folder / "other.fsp", path)
            : fs::copy(folder / "other.fsp", path, fs::copy_options::overwrite_existing);
      EXPECT_TRUE(refuses<FileError>([&] { std::move(editor).append(example(1)); }, {"replaced"}));
    }
    EXPECT_TRUE(same(load_archive(path), other));
  }
}

TEST(ModelFile, AJournalThatNamesAnotherFileIsNotPlayed) {
  const testing::ScratchFolder folder;
  const std::string diary = folder.write("diary.txt", "mine");
  const auto big_endian = [](std::uint32_t value) {
    return std::string{static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
                       static_cast<char>(value)};
  };
  const std::string magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
  std::string journal = magic + big_endian(0) + big_endian(0) + big_endian(0) + big_endian(512) + big_endian(4096);
  journal.resize(512);
  journal +=
      big_endian(0) + diary + big_endian(diary.size()) + big_endian(std::reduce(diary.begin(), diary.end(), 0)) + magic;
  std::ignore = folder.write("m.fsp-journal", journal);
  const fs::path path = folder.write("m.fsp", archive_to_bytes(example(1)) + std::string(4096, 'x'));
  EXPECT_TRUE(refuses<FileError>([&] { return load_archive(path); }, {"m.fsp-journal", "delete it"}));
  EXPECT_EQ(read_file(diary), "mine");
}

TEST(ModelFile, AChildForkedWhileAThreadIsInSqliteCanUseIt) {
  std::ignore = archive_to_bytes({});
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) sqlite3_free(sqlite3_malloc(8));
  });
  for (int i = 0; i < 50; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      sqlite3_free(sqlite3_malloc(8));
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST(ModelFile, EveryEditLandsAndReadersSeeWholeOnes) {
  const testing::ScratchFolder folder;
  const fs::path path = folder / "m.fsp";
  save_archive({}, path);
  fs::permissions(path, fs::perms::group_read, fs::perm_options::add);
  add_one_row(path, true);
  std::atomic<int> busy = 3;
  std::vector<std::jthread> writers;
  for (const bool in_place : {true, false, true}) {
    writers.emplace_back([&, in_place] {
      for (int i = 0; i < 8; ++i) add_one_row(path, in_place);
      --busy;
    });
  }
  while (busy > 0) {
    const Archive read = load_archive(path);
    EXPECT_EQ(read.array("pixels").rows(), read.texts("labels").size());
  }
  EXPECT_EQ(load_archive(path).texts("labels").size(), 25);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace facespace
