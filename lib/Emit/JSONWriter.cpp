//===- JSONWriter.cpp - JSON ----------------------------------------------===//

#include "Emitter.h"
#include "tony/IR/Tag.h"
#include "tony/IR/ValueLints.h"

using namespace tony;

namespace {
class JSONWriter : Emitter {
public:
  JSONWriter(TextSink &Out, const WriteOptions &Options)
      : Emitter(Out, Options) {}

  void write(Node Value, size_t Indent);

  /// Some scalar may deserve a lint.
  bool IsSuspect = false;

private:
  void breakLine(size_t Indent);
  void writeString(Node String, Color C);
  void writeItem(Node Element, size_t Indent) { write(Element, Indent); }
  void writeItem(Entry E, size_t Indent);
  template <typename T>
  void writeItems(char Opener, NodeRange<T> Items, char Closer, size_t Indent);
};
} // namespace

void JSONWriter::breakLine(size_t Indent) {
  if (Options.Wire)
    return;
  Out.put('\n');
  Out.putSpaces(Indent);
}

void JSONWriter::writeString(Node String, Color C) {
  Painted Scope(*this, C);
  writeQuoted(Out, String.getString(), Format::JSON, String.loc());
}

void JSONWriter::writeItem(Entry E, size_t Indent) {
  if (E.isMerge())
    fail({E.Key.loc(), 2}, "JSON cannot hold a merge entry");
  writeString(E.Key, Color::Key);
  Out.put(':');
  if (!Options.Wire)
    Out.put(' ');
  write(E.Value, Indent);
}

template <typename T>
void JSONWriter::writeItems(char Opener, NodeRange<T> Items, char Closer,
                            size_t Indent) {
  checkStack();
  Out.put(Opener);
  bool IsFirst = true;
  for (T Item : Items) {
    if (!std::exchange(IsFirst, false))
      Out.put(',');
    breakLine(Indent + 2);
    writeItem(Item, Indent + 2);
  }
  if (!IsFirst)
    breakLine(Indent);
  Out.put(Closer);
}

void JSONWriter::write(Node Value, size_t Indent) {
  // `!key` only says how a list is patched, so nothing is lost with it.
  if (Value.hasTag() && !Options.DropTags &&
      !dropLabel(Value.tag(), "key").empty())
    fail(Value.tagRange(),
         "JSON cannot hold a tag; -drop-tags leaves all tags out");
  IsSuspect |= Value.isString() ? mayBeYAMLBoolean(Value)
                                : Value.has(Node::Boxed) && Value.isNumber();
  if (Value.isString())
    return writeString(Value, Color::String);
  if (Value.isArray())
    return writeItems('[', Value.elements(), ']', Indent);
  if (!Value.isObject())
    return writeConstant(Value);
  SmallVector<Entry, 0> Storage;
  writeItems('{', ordered(Value, Storage), '}', Indent);
}

void tony::writeJSON(TextSink &Out, Node Document, const WriteOptions &Options,
                     Diagnostics *Warnings) {
  JSONWriter Writer(Out, Options);
  Writer.write(Document, 0);
  if (Warnings && Writer.IsSuspect)
    lintWrittenAsJSON(*Warnings, Document);
  Out.put('\n');
}
