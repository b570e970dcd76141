//===- ObjectChecks.cpp - Checking documents as Kubernetes objects --------===//

#include "ObjectChecks.h"
#include "tony/Kubernetes/Schemas.h"
#include "tony/VM/Attempt.h"

using namespace tony;

namespace {
/// A document, or an item of a `List`, that has a schema.
struct TypedObject {
  Node Value;
  k8s::KindSchema Schema;
  /// The position of its document, and the keys that lead to it from there.
  size_t Owner;
  SmallVector<Node, 0> Keys;

  Diagnostics Faults;
};

/// Finds the schema of each object, and compiles that of each kind once.
class ObjectFinder {
public:
  ObjectFinder(Machine &M, ArrayRef<Node> Schemas) : M(M), Index(Schemas) {}

  void add(Node Value, size_t Owner, ArrayRef<Node> Keys = {});

  std::vector<TypedObject> Objects;

private:
  std::optional<k8s::KindSchema> schemaOf(Node Value, Node Kind);

  Machine &M;
  k8s::SchemaIndex Index;
  llvm::DenseMap<std::pair<StringRef, StringRef>,
                 std::optional<k8s::KindSchema>>
      Known;
};
} // namespace

std::optional<k8s::KindSchema> ObjectFinder::schemaOf(Node Value, Node Kind) {
  Node Written = Value.lookup("apiVersion");
  StringRef Version = Written.isString() ? Written.getString() : "",
            Name = Kind.getString();
  auto [Found, IsNew] = Known.try_emplace({Version, Name});
  if (!IsNew || (Found->second = Index.compile(M, Version, Name)))
    return Found->second;
  warn(M.Warnings, Kind.loc(),
       "there is no schema for '" + Name + "' " +
           (Version.empty() ? "with no apiVersion"
                            : "in '" + Version.str() + "'") +
           ", so it is not checked" + Index.suggest(Version, Name));
  return std::nullopt;
}

void ObjectFinder::add(Node Value, size_t Owner, ArrayRef<Node> Keys) {
  checkStack();
  Node Kind = Value.lookup("kind"), Items = Value.lookup("items");
  if (!Kind.isString())
    return;
  if (Kind.getString() != "List" || !Items.isArray()) {
    if (std::optional<k8s::KindSchema> Schema = schemaOf(Value, Kind))
      Objects.push_back({Value, *Schema, Owner, {Keys.begin(), Keys.end()}});
    return;
  }
  SmallVector<Node, 4> Below(Keys.begin(), Keys.end());
  Below.append({Node::string("items"), Node()});
  for (size_t I = 0; I != Items.size(); ++I) {
    Below.back() = Node::integer(int64_t(I));
    add(Items.elements()[I], Owner, Below);
  }
}

std::vector<Diagnostics> tony::checkObjects(Machine &M, Workers &Threads,
                                            ArrayRef<Node> Given,
                                            ArrayRef<Document> Documents,
                                            bool WritesYAML) {
  std::vector<Node> Schemas = Given.vec();
  for (const Document &D : Documents)
    if (!D.Value.lookup("kind").isAbsent())
      k8s::gatherSchemas(M.Memory, D.Value, Schemas);
  ObjectFinder Finder(M, Schemas);
  Checkpoint Errors(M);
  for (size_t I = 0; I != Documents.size(); ++I)
    Errors.run([&] { Finder.add(Documents[I].Value, I); });
  Errors.pass();

  constexpr size_t ManyObjects = 64;
  std::vector<TypedObject> &Objects = Finder.Objects;
  Threads.forEach(M, Objects.size(), Objects.size() >= ManyObjects,
                  [&](Machine &Worker, size_t I) {
                    TypedObject &Next = Objects[I];
                    Attempt Checking =
                        attempt(Worker, Restraint::NoEffects, [&] {
                          Next.Faults =
                              checkSchema(Worker, Next.Schema.Code, Next.Value,
                                          {.Place = Documents[Next.Owner].Start,
                                           .Prefix = Next.Keys,
                                           .NullIsAbsent = true,
                                           .InStatus = Next.Schema.InStatus,
                                           .ReadsOldBooleans = WritesYAML});
                        });
                    if (Checking.Error)
                      Next.Faults = Checking.Error->all();
                  });

  std::vector<Diagnostics> Faults(Documents.size());
  for (TypedObject &Next : Objects)
    llvm::move(Next.Faults, std::back_inserter(Faults[Next.Owner]));
  return Faults;
}
