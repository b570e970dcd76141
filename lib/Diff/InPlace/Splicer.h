//===- Splicer.h - The splices that edit one document ---------------------===//

#ifndef TONY_LIB_DIFF_INPLACE_SPLICER_H
#define TONY_LIB_DIFF_INPLACE_SPLICER_H

#include "InPlace/Phrasing.h"

#include "llvm/ADT/StringMap.h"

namespace tony {

/// Text that takes the place of the range from From to To.
struct Splice {
  size_t From, To;
  std::string Text;
};

class Splicer {
public:
  Splicer(const WrittenText &Old, bool IsWary)
      : Old(Old), Write(Old, IsWary), IsWary(IsWary) {}

  /// Returns the splices that make \p Document read as \p New, in order.
  std::vector<Splice> edit(const WrittenItem &Document, Node New);

private:
  /// What holds an item.
  enum class Within : uint8_t { Stream, Block, Brackets };

  /// What becomes of the items of one collection. An added element has Absent
  /// for its key.
  struct Plan {
    struct Fate {
      /// Absent if the item is deleted.
      Node Value = Node::absent();
      /// Its new key if it is renamed, and else Absent.
      Node Key = Node::absent();
      /// The new items that follow it. A deleted item has none.
      SmallVector<Entry, 0> Added;

      bool stays() const { return !Value.isAbsent(); }
    };
    std::vector<Fate> Fates;
    /// The new items that come before all the others.
    SmallVector<Entry, 0> Leading;
  };

  // Splicer.cpp: values.
  void editValue(const WrittenItem &Item, Node New, Within In);
  bool editCollection(const WrittenItem &Item, const WrittenValue &Value,
                      Node New, Within In);
  void editChild(const WrittenItem &Item, const Plan::Fate &Fate, Within In);
  void editTag(const WrittenItem &Item, const WrittenValue &Value, Node New);
  void replaceValue(const WrittenItem &Item, const WrittenValue &Value,
                    Node New, Within In);
  void replaceItem(const WrittenItem &Item, Node New, Within In);
  void replace(size_t From, size_t To, std::string Text, Within In);
  std::string phrase(const WrittenItem &Item, const WrittenValue &Value,
                     Node New, Within In);
  Node aliasedValue(const WrittenValue &Value) const;
  bool addMerged(const WrittenItem &Item, SmallVectorImpl<Entry> &Given) const;
  Plan editEntries(Node Before, ArrayRef<WrittenItem> Items, Node New,
                   Within In);
  Plan editElements(Node Before, ArrayRef<WrittenItem> Items, Node New,
                    Within In);

  // SpliceItems.cpp: adding and deleting.
  class BracketEditor;
  void spliceBlock(ArrayRef<WrittenItem> Items, const Plan &Wanted);
  void spliceBrackets(const WrittenValue &Value, const Plan &Wanted);
  void insertLines(size_t At, std::string Lines);

  void add(size_t From, size_t To, std::string Text = "") {
    Splices.push_back({From, To, std::move(Text)});
  }

  const WrittenText &Old;
  Phrasing Write;
  const bool IsWary;
  std::vector<Splice> Splices;
  /// What each anchor that the walk has passed stands for in the new text.
  llvm::StringMap<Node> Anchors;
  /// The step by which the lines inside JSON's brackets are indented.
  StringRef Unit;
  /// The end of the header of a block scalar that ends the file with no line
  /// break, or zero. A line below it would add a break to its value.
  size_t CutShortHeader = 0;
};

} // namespace tony

#endif // TONY_LIB_DIFF_INPLACE_SPLICER_H
