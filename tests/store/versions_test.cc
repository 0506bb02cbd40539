#include "tests/store/fixture.h"

namespace fovea {
namespace {

TEST_P(StoreTest, KeepsAllThatItWasGiven) {
  const WallTime time(std::chrono::microseconds(1'700'000'000'123'456));
  const ModelCard card{"toy", {{"gbvs", 1}, {"pqft", 3}}, "two\nlines", {{"nss", 0.1}, {"kl", -1e300}}};
  ASSERT_OK_AND_ASSIGN(const Version added, Reopen({.now = [&] { return time; }}).Add({"lab", card, "abc"}));
  const Version expected{{"lab", 1}, card, 0,
                         time,       3,    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"};
  EXPECT_EQ(added, expected);
  ASSERT_OK_AND_ASSIGN(const LoadedVersion loaded, Reopen().Load(Reference("lab")));
  EXPECT_EQ(loaded.version, expected);
  EXPECT_EQ(loaded.payload, "abc");
}

TEST_P(StoreTest, TakesPayloadsOfAnySizeUpToTheLimit) {
  constexpr int64_t kLimit = 2 * kMebibyte + 1;
  Store store = Reopen({.max_payload_bytes = kLimit});
  for (const int64_t size : {int64_t{0}, int64_t{1}, kMebibyte, kLimit}) {
    const std::string payload = RandomBytes(size, size);
    ASSERT_OK(store.Add(Addition("lab", payload)));
    EXPECT_TRUE(PayloadOf(store, "lab") == payload) << size;
  }
  EXPECT_THAT(store.Add(Addition("lab", std::string(kLimit + 1, 'x'))), StatusIs(Code::kResourceExhausted, "2097153"));
}

TEST_P(StoreTest, ANewVersionTakesTheDefaultUnlessToldNotTo) {
  Store store = Reopen();
  ASSERT_OK(store.Add(Addition("lab", "one")));
  EXPECT_EQ(store.Add(Addition("lab", "two"))->parent, 1);
  NewVersion trial = Addition("lab", "three");
  trial.keep_default = true;
  trial.parent = 1;
  EXPECT_EQ(store.Add(trial)->parent, 1);
  EXPECT_EQ(PayloadOf(store, "lab"), "two");
  EXPECT_EQ(PayloadOf(store, "lab@1"), "one");
  EXPECT_EQ(PayloadOf(store, "lab@3"), "three");

  trial.name = "other";
  EXPECT_THAT(store.Add(trial), StatusIs(Code::kInvalidArgument, "never had"));
  trial.parent = 0;
  ASSERT_OK(store.Add(trial));
  EXPECT_THAT(store.Load(Reference("other")), StatusIs(Code::kNotFound, "other@1"));
}

TEST_P(StoreTest, AliasesMoveAndGo) {
  Store store = Reopen();
  ASSERT_OK(store.Add(Addition("lab", "one")));
  ASSERT_OK(store.Add(Addition("lab", "two")));
  ASSERT_OK(store.SetAlias({"lab", 2}, "stable"));
  ASSERT_OK(store.SetAlias({"lab", 1}, "stable"));
  EXPECT_EQ(PayloadOf(store, "lab@stable"), "one");
  EXPECT_THAT(store.SetAlias({"lab", 3}, "stable"), StatusIs(Code::kNotFound, "lab@3"));
  EXPECT_THAT(store.DeleteVersion({"lab", 1}), StatusIs(Code::kFailedPrecondition, "'stable' points to lab@1"));
  ASSERT_OK(store.RemoveAlias("lab", "stable"));
  EXPECT_THAT(store.RemoveAlias("lab", "stable"), StatusIs(Code::kNotFound, "stable"));
  EXPECT_THAT(store.GetModel("lab")->aliases, ElementsAre(Pair("default", 2)));

  for (int i = 1; i < 64; ++i) ASSERT_OK(store.SetAlias({"lab", 1}, fmt::format("a{}", i)));
  EXPECT_THAT(store.SetAlias({"lab", 1}, "more"), StatusIs(Code::kResourceExhausted, "64"));
  EXPECT_OK(store.SetAlias({"lab", 2}, "a1"));
}

TEST_P(StoreTest, ANumberIsNeverUsedTwice) {
  Store store = Reopen();
  for (const char* name : {"lab", "lab", "lab", "other"}) ASSERT_OK(store.Add(Addition(name)));
  ASSERT_OK(store.SetAlias({"lab", 1}, "default"));
  ASSERT_OK(store.DeleteVersion({"lab", 3}));
  EXPECT_THAT(store.Load(Reference("lab@3")), StatusIs(Code::kNotFound, "lab@3"));
  ASSERT_OK(store.Add(Addition("lab")));
  EXPECT_THAT(NumbersOf(store, "lab"), ElementsAre(1, 2, 4));
  EXPECT_EQ(store.GetModel("lab")->version_count, 3);

  ASSERT_OK(store.SetAlias({"lab", 2}, "stable"));
  ASSERT_OK(store.DeleteModel("lab"));
  EXPECT_THAT(store.GetModel("lab"), StatusIs(Code::kNotFound, "no model 'lab'"));
  EXPECT_EQ(store.ListModels("", 10)->size(), 1);
  EXPECT_EQ(PayloadOf(store, "other"), "bytes");
  ASSERT_OK(Reopen().Add(Addition("lab")));
  EXPECT_THAT(NumbersOf(store, "lab"), ElementsAre(5));
  EXPECT_THAT(store.GetModel("lab")->aliases, ElementsAre(Pair("default", 5)));
}

TEST_P(StoreTest, ANameKeepsItsKindWhileItHasVersions) {
  Store store = Reopen();
  EXPECT_OK(store.CheckCanAdd("lab", "toy"));
  EXPECT_EQ(store.Add(Addition("lab"))->id.number, 1);
  const NewVersion other{"lab", {.kind = "face"}, "bytes"};
  EXPECT_THAT(store.CheckCanAdd("lab", "face"), StatusIs(Code::kFailedPrecondition, "another name"));
  EXPECT_THAT(store.Add(other), StatusIs(Code::kFailedPrecondition, "another name"));
  ASSERT_OK(store.DeleteModel("lab"));
  ASSERT_OK(store.Add(other));
  EXPECT_EQ(store.GetModel("lab")->kind, "face");
}

TEST_P(StoreTest, AStaleEtagChangesNothing) {
  Store store = Reopen();
  ASSERT_OK(store.Add(Addition("lab")));
  const WriteGuard stale{.etag = store.GetModel("lab")->etag};
  ASSERT_OK(Reopen().Add(Addition("lab"), stale));
  const std::string current = store.GetModel("lab")->etag;
  for (const absl::Status& status :
       {store.Add(Addition("lab"), stale).status(), store.SetAlias({"lab", 1}, "default", stale).status(),
        store.RemoveAlias("lab", "default", stale).status(), store.DeleteVersion({"lab", 1}, stale).status(),
        store.DeleteModel("lab", stale)}) {
    EXPECT_THAT(status, StatusIs(Code::kAborted, "read it again"));
  }
  EXPECT_THAT(NumbersOf(store, "lab"), ElementsAre(1, 2));
  ASSERT_OK_AND_ASSIGN(const std::string next, store.SetAlias({"lab", 1}, "default", {.etag = current}));
  EXPECT_NE(next, current);
  EXPECT_EQ(next, store.GetModel("lab")->etag);
}

TEST_P(StoreTest, ARepeatGetsTheFirstReplyThoughItsEtagIsStale) {
  Store store = Reopen();
  ASSERT_OK(store.Add(Addition("lab")));
  const WriteGuard add{store.GetModel("lab")->etag, "add"};
  ASSERT_OK_AND_ASSIGN(const Version added, store.Add(Addition("lab"), add));
  const WriteGuard back{store.GetModel("lab")->etag, "back"};
  ASSERT_OK_AND_ASSIGN(const std::string moved, store.SetAlias({"lab", 1}, "default", back));
  ASSERT_OK(store.DeleteVersion({"lab", 2}, {.request_id = "delete"}));
  ASSERT_OK(store.Add(Addition("lab", "three")));

  EXPECT_EQ(Reopen().Add(Addition("lab"), add).value(), added);
  EXPECT_EQ(store.SetAlias({"lab", 1}, "default", back).value(), moved);
  EXPECT_OK(store.DeleteVersion({"lab", 2}, {.request_id = "delete"}));
  EXPECT_THAT(NumbersOf(store, "lab"), ElementsAre(1, 3));
  EXPECT_EQ(PayloadOf(store, "lab"), "three");
}

TEST_P(StoreTest, ARequestIdServesOneRequestForADay) {
  auto now = std::chrono::system_clock::now();
  Store store = Reopen({.now = [&] { return now; }});
  const WriteGuard guard{.request_id = std::string(36, 'r')};
  EXPECT_THAT(store.DeleteModel("lab", guard), StatusIs(Code::kNotFound, ""));  // A failure does not use it up.
  ASSERT_OK(store.Add(Addition("lab"), guard));
  EXPECT_THAT(store.Add(Addition("lab", "other"), guard), StatusIs(Code::kAlreadyExists, "different request"));
  EXPECT_THAT(store.Add(Addition("other"), guard), StatusIs(Code::kAlreadyExists, "different request"));
  now += std::chrono::hours(23);
  EXPECT_EQ(store.Add(Addition("lab"), guard)->id.number, 1);
  now += std::chrono::hours(1);
  EXPECT_EQ(store.Add(Addition("lab"), guard)->id.number, 2);
  EXPECT_THAT(store.Add(Addition("lab"), {.request_id = std::string(37, 'r')}), StatusIs(Code::kInvalidArgument, "36"));
}

}  // namespace
}  // namespace fovea
