//===- Report.cpp - Pairing the documents of two sides --------------------===//

#include "tony/Diff/Report.h"
#include "ReportValues.h"

#include "llvm/ADT/StringMap.h"

using namespace tony;

namespace {
/// A document and what it is known by.
struct Known {
  Node Value;
  std::string Title;
  /// Equal for documents that may pair.
  std::string Identity;
  /// The identity without the hash that ends the name, or "" if there is none.
  std::string Unhashed;
  const Known *Partner = nullptr;
};
} // namespace

/// The text of a scalar, or "" for anything else.
static std::string textUnder(Node Object, StringRef Key) {
  Node Value = Object.lookup(Key);
  if (Value.isString())
    return Value.getString().str();
  return Value.isNumber() || Value.isBool() ? formatOnOneLine(Value.bare())
                                            : "";
}

/// The length of what kustomize appends to a name: a dash and ten characters.
static constexpr size_t HashSize = 11;

static bool endsInHash(StringRef Name) {
  StringRef Hash = Name.take_back(HashSize);
  return Name.size() > HashSize && Hash.consume_front("-") &&
         Hash.find_first_not_of("bcdfghkmt2456789") == StringRef::npos;
}

/// \p Nameless counts the documents of each file that have no identity.
static Known identify(const FiledDocument &Document,
                      llvm::StringMap<size_t> &Nameless) {
  Node Value = Document.Value, Metadata = Value.lookup("metadata");
  std::string Kind = textUnder(Value, "kind"),
              Name = textUnder(Metadata, "name");
  if (Kind.empty() || Name.empty()) {
    std::string Title = (Document.File + (Document.File.empty() ? "" : ": ") +
                         "document " + Twine(++Nameless[Document.File]))
                            .str();
    return {Value, Title, Title};
  }
  std::string Version = textUnder(Value, "apiVersion"),
              Space = textUnder(Metadata, "namespace");
  size_t Slash = Version.find('/');
  std::string Group = Version.substr(0, Slash == std::string::npos ? 0 : Slash);
  Known Result{Value, Kind + " " + Space + (Space.empty() ? "" : "/") + Name,
               Group + '\0' + Kind + '\0' + Space + '\0' + Name};
  if ((Kind == "ConfigMap" || Kind == "Secret") && endsInHash(Name))
    Result.Unhashed = StringRef(Result.Identity).drop_back(HashSize).str();
  return Result;
}

static std::vector<Known> identifyAll(ArrayRef<FiledDocument> Documents) {
  llvm::StringMap<size_t> Nameless;
  std::vector<Known> All;
  All.reserve(Documents.size());
  for (const FiledDocument &Document : Documents)
    All.push_back(identify(Document, Nameless));
  return All;
}

/// Pairs, in order, the documents that are still free and agree in \p Key.
static void pairBy(std::string Known::*Key, std::vector<Known> &From,
                   std::vector<Known> &To) {
  llvm::StringMap<SmallVector<Known *, 1>> Free;
  for (Known &Old : llvm::reverse(From))
    if (!Old.Partner && !(Old.*Key).empty())
      Free[Old.*Key].push_back(&Old);
  for (Known &New : To) {
    auto Found = Free.find(New.*Key);
    if (New.Partner || Found == Free.end() || Found->second.empty())
      continue;
    Known *Old = Found->second.pop_back_val();
    Old->Partner = &New;
    New.Partner = Old;
  }
}

Report tony::compareDocuments(Arena &A, ArrayRef<FiledDocument> From,
                              ArrayRef<FiledDocument> To, bool ShowSecrets) {
  std::vector<Known> Before = identifyAll(From), After = identifyAll(To);
  pairBy(&Known::Identity, Before, After);
  pairBy(&Known::Unhashed, Before, After);

  Report Result;
  for (const Known &New : After) {
    if (!New.Partner) {
      Result.push_back({Change::Added, New.Title});
      continue;
    }
    std::vector<Change> Changes =
        compareValues(A, New.Partner->Value, New.Value, ShowSecrets);
    if (!Changes.empty())
      Result.push_back({Change::Changed, New.Title, std::move(Changes)});
  }
  for (const Known &Old : Before)
    if (!Old.Partner)
      Result.push_back({Change::Removed, Old.Title});
  return Result;
}
