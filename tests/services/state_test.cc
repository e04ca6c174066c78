#include <gmock/gmock.h>

#include "services/fleet/changes.h"
#include "services/state/state_folder.h"
#include "tests/support/temp_folder.h"

namespace rankmask {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string Sealed(const StateFileKind& kind, const std::string& payload) {
  return StateFileHeader(kind, payload) + payload;
}

// Every later release must read these very bytes.
TEST(StateFile, ReadsFormatOne) {
  const std::string file =
      "RANKMASKCAMS\x01\x00\x00\x00\x50\x00\x00\x00\x48\xbf\x04\xcf"
      R"({"a":{"added":true,"frozen":true,"removed":false,"values":{"source":"demo://"}}})"s;
  const Changes changes = ParseChanges(ParseStateFile(kChangesFile, file).value()).value();
  EXPECT_EQ(changes, (Changes{{"a", {{{"source", "demo://"}}, true, false, true}}}));
  EXPECT_EQ(ParseChanges(FormatChanges(changes)).value(), changes);
}

TEST(StateFile, NoticesEveryFlippedBitAndEveryCut) {
  const std::string good = Sealed(kModelFile, "some model");
  EXPECT_EQ(ParseStateFile(kModelFile, good).value(), "some model");
  for (size_t at = 0; at < good.size(); ++at) {
    EXPECT_TRUE(absl::IsDataLoss(ParseStateFile(kModelFile, good.substr(0, at)).status()));
    for (int bit = 0; bit < 8; ++bit) {
      std::string bad = good;
      bad[at] = static_cast<char>(bad[at] ^ (1 << bit));
      EXPECT_TRUE(absl::IsDataLoss(ParseStateFile(kModelFile, bad).status()));
    }
  }
  EXPECT_TRUE(absl::IsDataLoss(ParseStateFile(kChangesFile, good).status()));
}

TEST(StateFile, RefusesANameThatWouldLeaveTheFolder) {
  EXPECT_FALSE(ParseChanges(R"({"../a": {"added": true}})").ok());
}

TEST(StateFolder, SetsAsideDamagedAndNewerFiles) {
  StateFileKind future = kModelFile;
  ++future.version;
  const std::string newer = Sealed(future, "new layout");
  EXPECT_TRUE(absl::IsUnimplemented(ParseStateFile(kModelFile, newer).status()));

  const TempFolder temp;
  const auto folder = StateFolder::Open(temp.path()).value();
  for (const std::string& bytes : {"damaged"s, newer}) {
    temp.Write("a.model", bytes);
    EXPECT_FALSE(folder->Load(kModelFile, "a.model"));
    EXPECT_TRUE(folder->Save(kModelFile, "a.model", "fresh").ok());
  }
  EXPECT_EQ(temp.Read("a.model.set-aside-1"), "damaged");
  EXPECT_EQ(temp.Read("a.model.set-aside-2"), newer);
  EXPECT_EQ(folder->Load(kModelFile, "a.model"), "fresh");
  EXPECT_FALSE(folder->Load(kModelFile, "missing.model"));
  EXPECT_EQ(folder->files_set_aside(), 2);
}

TEST(StateFolder, IsLockedPrivateAndTidy) {
  namespace fs = std::filesystem;
  const TempFolder temp;
  auto folder = StateFolder::Open(temp / "new/state").value();
  EXPECT_THAT(StateFolder::Open(temp / "new/state").status().ToString(), HasSubstr("in use"));
  ASSERT_TRUE(folder->Save(kChangesFile, "list", "{}").ok());
  EXPECT_EQ(fs::status(temp / "new/state").permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(temp / "new/state/list").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  folder.reset();
  const std::string leftover = temp.Write("new/state/list.unfinished-abcdef", "half");
  EXPECT_EQ(StateFolder::Open(temp / "new/state").value()->Load(kChangesFile, "list"), "{}");
  EXPECT_FALSE(fs::exists(leftover));
}

}  // namespace
}  // namespace rankmask
