//===- Aliases.cpp - Other names for the functions of templates -----------===//

#include "Aliases.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

namespace {
struct Alias {
  StringLiteral Name, Twin, Order;
};
} // namespace

/// Sprig's own other names come first, and then gomplate's.
static constexpr Alias Aliases[] = {
    {"tuple", "list", ""},
    {"push", "append", ""},
    {"biggest", "max", ""},
    {"trimall", "trimAll", ""},
    {"date_in_zone", "dateInZone", ""},
    {"date_modify", "dateModify", ""},
    {"mustDateModify", "dateModify", ""},
    {"must_date_modify", "dateModify", ""},
    {"mustPush", "append", ""},
    {"typeIsLike", "typeIs", ""},
    {"osBase", "base", ""},
    {"osDir", "dir", ""},
    {"osExt", "ext", ""},
    {"osClean", "clean", ""},
    {"osIsAbs", "isAbs", ""},
    {"strings.Contains", "contains", "ab"},
    {"strings.HasPrefix", "hasPrefix", "ab"},
    {"strings.HasSuffix", "hasSuffix", "ab"},
    {"strings.Quote", "quote", "a"},
    {"strings.Repeat", "repeat", "0b"},
    {"strings.ReplaceAll", "replace", "abc"},
    {"strings.Split", "splitList", "ab"},
    {"strings.Title", "title", "a"},
    {"strings.ToLower", "lower", "a"},
    {"strings.ToUpper", "upper", "a"},
    {"strings.Trim", "trimAll", "ab"},
    {"strings.TrimPrefix", "trimPrefix", "ab"},
    {"strings.TrimSpace", "trim", "a"},
    {"strings.TrimSuffix", "trimSuffix", "ab"},
    {"conv.Atoi", "atoi", "a"},
    {"conv.Default", "default", "01"},
    {"conv.Join", "join", "b0"},
    {"conv.ToFloat64", "float64", "0"},
    {"conv.ToInt", "int64", "0"},
    {"conv.ToInt64", "int64", "0"},
    {"conv.ToString", "toString", "0"},
    {"coll.Append", "append", "10"},
    {"coll.Dict", "dict", ""},
    {"coll.Prepend", "prepend", "10"},
    {"coll.Reverse", "reverse", "0"},
    {"coll.Slice", "list", ""},
    {"coll.Uniq", "uniq", "0"},
    {"math.Ceil", "ceil", "0"},
    {"math.Floor", "floor", "0"},
    {"math.Rem", "mod", "01"},
    {"data.JSON", "mustFromJson", "a"},
    {"data.JSONArray", "mustFromJson", "a"},
    {"data.ToJSON", "toJson", "0"},
    {"data.YAML", "fromYaml", "a"},
    {"data.YAMLArray", "fromYaml", "a"},
    {"base64.Decode", "b64dec", "a"},
    {"base64.Encode", "b64enc", "a"},
    {"regexp.Find", "regexFind", "ab"},
    {"regexp.Match", "regexMatch", "ab"},
    {"regexp.QuoteMeta", "regexQuoteMeta", "a"},
    {"regexp.Replace", "regexReplaceAll", "acb"},
    {"regexp.ReplaceLiteral", "regexReplaceAllLiteral", "acb"},
    {"path.Base", "base", "a"},
    {"path.Clean", "clean", "a"},
    {"path.Dir", "dir", "a"},
    {"path.Ext", "ext", "a"},
    {"path.IsAbs", "isAbs", "a"},
    {"env.Getenv", "getenv", ""},
};

/// Sprig's `mustFirst` and the like are other names, since every function here
/// reports its errors.
static StringRef withoutMust(StringRef Name) {
  static constexpr StringLiteral WithMustForm[] = {"append",
                                                   "chunk",
                                                   "compact",
                                                   "deepCopy",
                                                   "first",
                                                   "has",
                                                   "initial",
                                                   "last",
                                                   "merge",
                                                   "mergeOverwrite",
                                                   "prepend",
                                                   "regexFind",
                                                   "regexFindAll",
                                                   "regexMatch",
                                                   "regexReplaceAll",
                                                   "regexReplaceAllLiteral",
                                                   "regexSplit",
                                                   "rest",
                                                   "reverse",
                                                   "slice",
                                                   "toDate",
                                                   "toJson",
                                                   "toPrettyJson",
                                                   "toRawJson",
                                                   "uniq",
                                                   "without"};
  if (StringRef Rest = Name; Rest.consume_front("must"))
    for (StringRef Plain : WithMustForm)
      if (Rest == llvm::toUpper(Plain[0]) + Plain.drop_front().str())
        Name = Plain;
  return Name;
}

TemplateFunction tony::findFunction(const Registry &Natives, StringRef Name) {
  size_t Native = Natives.findNative(Vocabulary::Template, Name);
  if (Native != Registry::NotFound)
    return {Native, ""};
  for (const Alias &Next : Aliases)
    if (Next.Name == Name)
      return {Natives.findNative(Vocabulary::Template, Next.Twin), Next.Order};
  return {Natives.findNative(Vocabulary::Template, withoutMust(Name)), ""};
}

SmallVector<StringRef> tony::aliasNames() {
  SmallVector<StringRef> Names;
  for (const Alias &Next : Aliases)
    Names.push_back(Next.Name);
  return Names;
}
