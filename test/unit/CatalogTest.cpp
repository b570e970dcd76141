//===- CatalogTest.cpp - Sharing a catalog, and having two ----------------===//

#include "Eval/Result.h"
#include "StackSupport.h"

#include <gtest/gtest.h>
#include <thread>

using namespace tony;
using namespace tony::stack;

namespace {

class CatalogTest : public testing::Test {
protected:
  CatalogTest() {
    World.Files["a.yaml"] = "locals: {who: a}\n"
                            "components: {terraform: {app: {vars: {x: '{{ "
                            ".locals.who }}-{{ .atmos_component }}'}}}}";
    World.Files["b.yaml"] = "locals: {who: b}\n"
                            "components: {terraform: {app: {vars: {x: '{{ "
                            ".locals.who }}-{{ .stack }}'}}}}";
  }

  static std::string valueOf(Evaluation &Eval, StringRef Path) {
    const Component &App =
        *Eval.Manifests.manifestAt(Path, true).find("terraform", "app");
    return Eval.plainInstance(App).text(Field::Vars, "x");
  }

  test::MemoryHost World;
  Arena Memory;
  SourceManager Sources;
  SlotTable Slots;
  Runtime Shared{test::stackNatives(), World, Sources, Slots, {}};
  Machine M{Shared, Memory};
  FileCache Cache{Shared, {}};
  StackOptions OfA{"a.yaml"}, OfB{"b.yaml"};
};

TEST_F(CatalogTest, TwoLiveInOneRun) {
  Catalog A(M, Cache, OfA), B(M, Cache, OfB);
  Evaluation InA(M, A, OfA), InB(M, B, OfB);
  EXPECT_EQ(valueOf(InA, "a.yaml"), "a-app");
  EXPECT_EQ(valueOf(InB, "b.yaml"), "b-b");
}

TEST_F(CatalogTest, ThreadsShareAFrozenOne) {
  Catalog Frozen(M, Cache, OfA);
  Frozen.manifestAt("a.yaml", true);
  Frozen.freeze();
  auto Work = [&] {
    Arena Own;
    Machine Worker(Shared, Own);
    for (int I = 0; I != 50; ++I) {
      Evaluation Eval(Worker, Frozen, OfA);
      EXPECT_EQ(valueOf(Eval, "a.yaml"), "a-app");
      EXPECT_THROW(valueOf(Eval, "b.yaml"), Handoff);
    }
  };
  std::thread Other(Work);
  Work();
  Other.join();
}

} // namespace
