//===- Image.cpp - A tree as bytes that are used in place -----------------===//

#include "tony/VM/Image.h"
#include "tony/IR/Limits.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Registry.h"

#include "llvm/Support/DJB.h"

using namespace tony;

static_assert(std::endian::native == std::endian::little,
              "images are little-endian");

namespace {

/// What the address of a node leads to, counted in slots of sixteen bytes.
struct BlockShape {
  explicit BlockShape(Node N) {
    if (N.has(Node::Boxed) || N.is(Kind::Function)) {
      Nodes = N.rawSize();
    } else if (N.isContainer()) {
      Before = N.has(Node::Verbatim);
      Nodes = N.rawSize() << N.isObject();
      Index = N.isObject() ? Node::indexSlots(N.rawSize()) * sizeof(uint32_t) /
                                 sizeof(Node)
                           : 0;
    }
  }

  /// Nodes before the address, nodes from it on, and the hash index after them.
  size_t Before = 0, Nodes = 0, Index = 0;
};

} // namespace

static bool isText(Node N) {
  return N.isBare(Kind::String) || N.isBare(Kind::BigNumber);
}

static bool hasBlock(Node N) {
  return N.has(Node::Boxed) || N.isContainer() || N.is(Kind::Function);
}

//===--- Writing ----------------------------------------------------------===//

namespace {

class ImageWriter {
public:
  ImageWriter(std::string &File, ArrayRef<StoredText> Given)
      : File(File), Embedded(Given.vec()) {
    llvm::sort(Embedded,
               [](auto &A, auto &B) { return A.Text.data() < B.Text.data(); });
  }

  void write(Node Root);

private:
  size_t reserve(size_t Slots);
  void store(size_t At, Node N, size_t Target);
  void writeNode(size_t At, Node N);

  std::string &File;
  std::vector<StoredText> Embedded;
  /// The strings that wait for the end of the blocks, and where their nodes
  /// are.
  std::vector<std::pair<size_t, Node>> Loose;
};

} // namespace

size_t ImageWriter::reserve(size_t Slots) {
  File.append(Slots * sizeof(Node), '\0');
  return File.size() - Slots * sizeof(Node);
}

void ImageWriter::store(size_t At, Node N, size_t Target) {
  if (hasBlock(N) || isText(N))
    N = N.withRawAddress(Target - At).with(Node::Relative);
  std::memcpy(&File[At], &N, sizeof(N));
}

void ImageWriter::writeNode(size_t At, Node N) {
  checkStack();
  if (N.kind() > Kind::Function)
    fail(N.loc(), "cannot precompile " + describe(N));
  if (isText(N)) {
    StringRef Text = N.rawText();
    auto After = llvm::partition_point(
        Embedded, [&](auto &E) { return E.Text.data() <= Text.data(); });
    if (After == Embedded.begin() || Text.end() > After[-1].Text.end() ||
        Text.empty())
      Loose.emplace_back(At, N);
    else
      store(At, N, After[-1].Offset + (Text.data() - After[-1].Text.data()));
    return;
  }
  BlockShape Shape(N);
  size_t First = reserve(Shape.Before + Shape.Nodes);
  store(At, N, First + Shape.Before * sizeof(Node));
  if (Shape.Index)
    File.append(reinterpret_cast<const char *>(N.rawNodes() + Shape.Nodes),
                Shape.Index * sizeof(Node));
  for (size_t I = 0; I != Shape.Before + Shape.Nodes; ++I)
    writeNode(First + I * sizeof(Node),
              Node::load(N.rawNodes() - Shape.Before + I));
}

void ImageWriter::write(Node Root) {
  writeNode(reserve(1), Root);
  for (auto [At, N] : Loose) {
    // Code is a string too, and is read in words.
    if (N.rawSize() % 4 == 0)
      File.append(-File.size() % 4, '\0');
    store(At, N, File.size());
    File += N.rawText();
  }
}

void tony::appendImage(std::string &File, Node Root,
                       ArrayRef<StoredText> Embedded) {
  ImageWriter(File, Embedded).write(Root);
}

//===--- Verifying --------------------------------------------------------===//

namespace {

struct ImageVerifier {
  void verify(const Node *Slot);
  void verifyBlock(Node N);

  StringRef File;
  /// Where the next block must start, and how many slots the image has left.
  const Node *Next;
  size_t Left;
  std::vector<const Node *> &Functions;
};

} // namespace

[[noreturn]] static void failUnsound() { fail("a node is malformed"); }

/// Most nodes have no block, and must not cost a call.
LLVM_ATTRIBUTE_ALWAYS_INLINE void ImageVerifier::verify(const Node *Slot) {
  Node N = Node::load(Slot);
  if (isText(N)) {
    size_t Offset = reinterpret_cast<uintptr_t>(N.rawAddress()) -
                    reinterpret_cast<uintptr_t>(File.data());
    if (Offset > File.size() || N.rawSize() > File.size() - Offset)
      failUnsound();
  } else if (N.kind() > Kind::Function) {
    failUnsound();
  } else if (hasBlock(N)) {
    verifyBlock(N);
    if (N.isBare(Kind::Function))
      Functions.push_back(Slot);
  }
}

LLVM_ATTRIBUTE_NOINLINE void ImageVerifier::verifyBlock(Node N) {
  checkStack();
  BlockShape Shape(N);
  size_t Count = Shape.Before + Shape.Nodes;
  if (Count + Shape.Index > Left || N.rawNodes() != Next + Shape.Before)
    failUnsound();
  const Node *First = Next;
  Next += Count + Shape.Index;
  Left -= Count + Shape.Index;
  // A box repeats these flags of its value, which takes them on when it is
  // read.
  if (N.has(Node::Boxed) &&
      (Count == 0 || !First->isBare(N.kind()) ||
       First->flags(Node::Verbatim) != N.flags(Node::Verbatim)))
    failUnsound();
  for (size_t I = 0; I != Count; ++I)
    verify(First + I);
}

Node tony::loadImage(StringRef File, StringRef Image,
                     std::vector<const Node *> &Functions) {
  if (Image.size() < sizeof(Node) ||
      reinterpret_cast<uintptr_t>(Image.data()) % alignof(Node))
    failUnsound();
  const auto *Root = reinterpret_cast<const Node *>(Image.data());
  ImageVerifier{File, Root + 1, Image.size() / sizeof(Node) - 1, Functions}
      .verify(Root);
  return Node::load(Root);
}

uint64_t tony::fingerprintOfCode(const Registry &Natives) {
  uint64_t Hash = Natives.fingerprint();
  for (const OpcodeInfo &Info : OpcodeTable)
    Hash = Hash * 0x100000001B3 +
           llvm::djbHash(Info.Mnemonic, llvm::djbHash(Info.Roles));
  return Hash;
}
