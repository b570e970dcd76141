//===- Hash.cpp - The hash after a generated name -------------------------===//
//
// The hash is that of the JSON which Go would write for a few of the object's
// fields: sorted keys, no spaces, and escapes for what is special in HTML.
//
//===----------------------------------------------------------------------===//

#include "tony/Emit/Writer.h"
#include "tony/Kubernetes/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

#include <cmath>

using namespace tony;
using namespace tony::k8s;

static void appendString(std::string &Out, StringRef Text) {
  static constexpr StringRef Short = "\"\\\b\f\n\r\t", Letters = "\"\\bfnrt";
  Out += '"';
  for (size_t I = 0; I != Text.size(); ++I) {
    uint8_t Byte = Text[I];
    if (size_t Found = Byte > '\\' ? StringRef::npos : Short.find(char(Byte));
        Found != StringRef::npos) {
      Out += {'\\', Letters[Found]};
    } else if (Byte < 0x20 || Byte == '<' || Byte == '>' || Byte == '&') {
      Out += "\\u00" + llvm::toHex(Text.substr(I, 1), /*LowerCase=*/true);
    } else if (Byte == 0xE2 && (Text.substr(I, 3) == "\u2028" ||
                                Text.substr(I, 3) == "\u2029")) {
      Out += Text.substr(I, 3) == "\u2028" ? "\\u2028" : "\\u2029";
      I += 2;
    } else {
      Out += char(Byte);
    }
  }
  Out += '"';
}

static void appendJSON(std::string &Out, Node N) {
  checkStack();
  if (N.isString())
    return appendString(Out, N.getString());
  // Go writes a whole float with no fraction.
  if (N.isFloat() && std::fabs(N.getFloat()) < 1e18 &&
      N.getFloat() == std::trunc(N.getFloat()))
    N = Node::integer(int64_t(N.getFloat()));
  if (!N.isContainer()) {
    Out += StringRef(writeToString(N.bare(), {Format::JSON})).rtrim();
    return;
  }
  Out += N.isObject() ? '{' : '[';
  if (N.isArray()) {
    for (Node Element : N.elements()) {
      appendJSON(Out, Element);
      Out += ',';
    }
  } else {
    SmallVector<Entry> Sorted(N.entries().begin(), N.entries().end());
    llvm::sort(Sorted, [](Entry Left, Entry Right) {
      return Left.name() < Right.name();
    });
    for (Entry E : Sorted) {
      appendString(Out, E.name());
      Out += ':';
      appendJSON(Out, E.Value);
      Out += ',';
    }
  }
  if (!N.empty())
    Out.pop_back();
  Out += N.isObject() ? '}' : ']';
}

std::string k8s::toGoJSON(Node N) {
  std::string Text;
  appendJSON(Text, N);
  return Text;
}

std::string k8s::hashOfContent(Arena &A, Node Object) {
  auto Field = [&](StringRef Key) {
    Node Value = Object.lookup(Key);
    return Value.isObject() ? Value : Node::string(scalarText(A, Value));
  };
  bool IsSecret = scalarText(A, Object.lookup("kind")) == "Secret";
  ObjectBuilder Content;
  Content.set("kind", Field("kind"));
  Content.set("name", Node::string(""));
  Content.set("data", Field("data"));
  if (IsSecret)
    Content.set("type", Field("type"));
  if (StringRef Key = IsSecret ? "stringData" : "binaryData";
      Field(Key).isObject())
    Content.set(Key, Field(Key));

  std::string Digest =
      llvm::toHex(llvm::SHA256::hash(
                      llvm::arrayRefFromStringRef(toGoJSON(Content.finish(A)))),
                  /*LowerCase=*/true);
  Digest.resize(10);
  // With no vowels, and no digits that look like them, it spells no word.
  for (char &C : Digest)
    if (size_t Found = StringRef("013ae").find(C); Found != StringRef::npos)
      C = "ghkmt"[Found];
  return Digest;
}
