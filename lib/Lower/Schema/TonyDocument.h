//===- TonyDocument.h - The keys of a Tony schema -------------------------===//

#ifndef TONY_LIB_LOWER_SCHEMA_TONYDOCUMENT_H
#define TONY_LIB_LOWER_SCHEMA_TONYDOCUMENT_H

#include "tony/VM/Machine.h"

#include <map>

namespace tony::schema {

/// `NAME` or `NAME(A,…)`, where the name may start with `SCHEMA:`.
struct Mention {
  StringRef Schema, Name;
  /// What stands between the parentheses, and that cut at its commas.
  StringRef Inside;
  SmallVector<StringRef, 2> Arguments;

  /// Gives nothing if \p Text has another form.
  static std::optional<Mention> parse(StringRef Text);
};

/// One document of a schema's file, whose shape has been checked.
struct SchemaDocument {
  SchemaDocument(Machine &M, Node Document);

  struct Definition {
    SmallVector<StringRef, 2> Parameters;
    Node Key, Body;
  };

  /// What other schemas call it, or "".
  StringRef Name;
  /// This has no key if the document has no `accept`.
  Definition Accept;
  /// By name and number of parameters.
  std::map<std::pair<StringRef, size_t>, Definition> Definitions;

private:
  void define(Entry E);
};

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_TONYDOCUMENT_H
