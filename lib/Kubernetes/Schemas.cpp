//===- Schemas.cpp - Finding the schema of an object ----------------------===//

#include "tony/Kubernetes/Schemas.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/DataOps.h"

using namespace tony;
using namespace tony::k8s;

static StringRef stringUnder(Node Object, StringRef Key) {
  Node Value = Object.lookup(Key);
  return Value.isString() ? Value.getString() : "";
}

static void forEachElement(Node List, function_ref<void(Node)> Visit) {
  if (List.isArray())
    llvm::for_each(List.elements(), Visit);
}

static bool isCustomDefinition(Node Document) {
  return stringUnder(Document, "kind") == "CustomResourceDefinition";
}

bool k8s::mayHoldSchemas(StringRef Text) {
  return Text.contains("swagger") || Text.contains("openapi") ||
         Text.contains("openAPIV3Schema");
}

void k8s::gatherSchemas(Arena &A, Node Document, std::vector<Node> &Found) {
  StringRef Kind = stringUnder(Document, "kind");
  if (isCustomDefinition(Document)) {
    Found.push_back(Document);
  } else if (Kind == "List" || Kind == "CustomResourceDefinitionList") {
    // The server leaves the kind out of the items of a list of one kind.
    forEachElement(Document.lookup("items"), [&](Node Item) {
      if (Kind != "List")
        Item = withField(A, Item, "kind", Node::string(Kind.drop_back(4)));
      if (isCustomDefinition(Item))
        Found.push_back(Item);
    });
  } else if (Kind.empty() && !(Document.lookup("swagger").isAbsent() &&
                               Document.lookup("openapi").isAbsent())) {
    Found.push_back(withField(A, Document, "paths", Node::absent()));
  }
}

void SchemaIndex::add(StringRef Group, StringRef Version, StringRef Kind,
                      const Known &Schema) {
  if (Schema.Written.Schema.isObject())
    Kinds[Kind][(Group + (Group.empty() ? "" : "/") + Version).str()] = Schema;
}

void SchemaIndex::addDocument(Node Document) {
  for (Node Named : {Document.lookup("definitions"),
                     Document.lookup("components").lookup("schemas")}) {
    if (!Named.isObject())
      continue;
    for (Entry E : Named.entries()) {
      OpenAPISchema Written{E.Value, Document, E.name()};
      if (endsWith(E.name(), "meta.v1.ObjectMeta"))
        Metadata = Written;
      forEachElement(
          E.Value.lookup("x-kubernetes-group-version-kind"), [&](Node Type) {
            add(stringUnder(Type, "group"), stringUnder(Type, "version"),
                stringUnder(Type, "kind"), {Written, SchemaFault::WrongKind});
          });
    }
  }
}

void SchemaIndex::addDefinition(Node Definition) {
  Node Spec = Definition.lookup("spec");
  forEachElement(Spec.lookup("versions"), [&](Node Version) {
    bool DropsStatus =
        Version.lookup("subresources").lookup("status").isObject();
    add(stringUnder(Spec, "group"), stringUnder(Version, "name"),
        stringUnder(Spec.lookup("names"), "kind"),
        {{Version.lookup("schema").lookup("openAPIV3Schema")},
         DropsStatus ? SchemaFault::UnknownKey : SchemaFault::WrongValue});
  });
}

SchemaIndex::SchemaIndex(ArrayRef<Node> Gathered) {
  for (Node Next : Gathered)
    if (!isCustomDefinition(Next))
      addDocument(Next);
  for (Node Next : Gathered)
    if (isCustomDefinition(Next))
      addDefinition(Next);
}

std::optional<KindSchema> SchemaIndex::compile(Machine &M, StringRef APIVersion,
                                               StringRef Kind) const {
  auto Versions = Kinds.find(Kind);
  if (Versions == Kinds.end())
    return std::nullopt;
  auto Found = Versions->second.find(APIVersion);
  if (Found == Versions->second.end())
    return std::nullopt;
  return KindSchema{lowerObjectSchema(M, Found->second.Written, Metadata),
                    Found->second.InStatus};
}

std::string SchemaIndex::suggest(StringRef APIVersion, StringRef Kind) const {
  if (auto Versions = Kinds.find(Kind); Versions != Kinds.end())
    return "; did you mean '" + Versions->second.begin()->first + "'?";
  SmallVector<StringRef> Others;
  for (const auto &[Name, Versions] : Kinds)
    if (Versions.count(APIVersion))
      Others.push_back(Name);
  return didYouMean(Kind, Others);
}
