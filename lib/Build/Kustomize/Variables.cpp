//===- Variables.cpp - The field `vars` -----------------------------------===//
//
// A variable is tied to its object in the layer that declares it, and is put in
// at the very end, with the value that the object then has.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/StringMap.h"

using namespace tony;
using namespace tony::kustomize;

static Settings settingsOfVar(Arena &A, Node Item) {
  return {A, Item, Settings::Kustomization, "an entry of 'vars'",
          "name objref fieldref"};
}

void kustomize::bindVariables(Arena &A, const Settings &Kustomization,
                              Objects &All) {
  if (Kustomization.list("vars").empty())
    return;
  NameIndex Index(A, All);
  for (Node Item : Kustomization.list("vars")) {
    Settings Variable = settingsOfVar(A, Item);
    Settings Target = Variable.section(
        "objref", "apiVersion group version kind name namespace");
    Identity Wanted{
        Target.has("apiVersion")
            ? k8s::TypeName::of(Target.text("apiVersion"), Target.text("kind"))
            : Target.type(),
        Target.text("namespace"), Target.text("name")};
    bool IsBound = false;
    for (Document *D : Index.find(Wanted.Name)) {
      if (llvm::none_of(
              k8s::identitiesOf(A, D->Value), [&](const Identity &Id) {
                return Wanted.Namespace.empty()
                           ? Id.Name == Wanted.Name && Id.Type == Wanted.Type
                           : Id.isSame(Wanted, Rules);
              }))
        continue;
      if (std::exchange(IsBound, true))
        fail(Target.Tree.loc(),
             "more than one object is or was the " + Wanted.describe());
      D->Value =
          Past::add(A, D->Value, Past::Variables, Variable.string("name"));
    }
  }
}

/// Follows a path such as `spec.ports[0].port` or `data[app.ini]`.
static Node lookUpField(Arena &A, Node N, StringRef Path) {
  while (!Path.empty()) {
    size_t End = Path.find_first_of(".[");
    while (End != StringRef::npos && End && Path[End - 1] == '\\')
      End = Path.find_first_of(".[", End + 1);
    StringRef Step = Path.take_front(End);
    if (Path.consume_front("[")) {
      std::tie(Step, Path) = Path.split(']');
      Step = Step.trim("'\"");
    } else {
      Path = Path.drop_front(Step.size());
    }
    Path.consume_front(".");
    if (int64_t Index = 0; N.isArray() && !Step.getAsInteger(10, Index)) {
      N = childUnder(N, Node::integer(Index));
    } else if (N.isArray() && Step.contains('=')) {
      auto Found = llvm::find_if(N.elements(), [&](Node Item) {
        return scalarText(A, Item.lookup(Step.split('=').first)) ==
               Step.split('=').second;
      });
      N = Found == N.elements().end() ? Node::absent() : *Found;
    } else {
      std::string Key = Step.str();
      llvm::erase_if(Key, [](char C) { return C == '\\'; });
      N = N.lookup(Key);
    }
  }
  return N;
}

/// `$(NAME)` stands for a variable and `$$` for a `$`. A string that is only a
/// variable takes its type.
static Node expand(Arena &A, Node Text, const llvm::StringMap<Node> &Values) {
  if (!Text.isString() || !Text.getString().contains('$'))
    return Text;
  std::string Out;
  for (StringRef Rest = Text.getString(); !Rest.empty();) {
    if (!startsWith(Rest, "$(") || !Rest.contains(')')) {
      Out += Rest[0];
      Rest = Rest.drop_front(startsWith(Rest, "$$") ? 2 : 1);
      continue;
    }
    StringRef Use = Rest.take_front(Rest.find(')') + 1);
    Rest = Rest.drop_front(Use.size());
    auto Found = Values.find(Use.drop_front(2).drop_back());
    if (Found == Values.end() || Found->second.isContainer())
      Out += Use;
    else if (Use.size() == Text.size())
      return Found->second;
    else
      Out += scalarText(A, Found->second);
  }
  return Out == Text.getString() ? Text : k8s::makeText(A, Out, Text.loc());
}

void kustomize::expandVariables(Machine &M, ArrayRef<Node> Variables,
                                const k8s::Configuration &Known,
                                ArrayRef<Node> Settled,
                                MutableArrayRef<Node> All) {
  if (Variables.empty())
    return;
  Arena &A = M.Memory;
  llvm::StringMap<Node> Holders, Values;
  for (Node Object : Settled)
    for (Node Name : Past(Object).list(Past::Variables))
      Holders.try_emplace(Name.getString(), Object);
  for (Node Item : Variables) {
    Settings Variable = settingsOfVar(A, Item);
    StringRef Name = Variable.text("name");
    auto Holder = Holders.find(Name);
    if (Holder == Holders.end())
      fail(Variable.get("objref").loc(),
           "no object fits the 'objref' of '" + Name + "'");
    Node Path = Variable.section("fieldref", "fieldPath").string("fieldPath");
    Node Value = lookUpField(A, Holder->second,
                             Path.empty() ? "metadata.name" : Path.getString());
    if (Value.isNull())
      Value = Node::string("null", Value.loc());
    if (Value.isAbsent())
      fail(Path.loc(), "the object has nothing at this path");
    if (!Values.try_emplace(Name, Value.isNumber() ? Value.bare() : Value)
             .second)
      fail(Variable.get("name").loc(),
           "the variable '" + Name + "' is declared more than once");
  }

  auto Expand = [&](Node Field) {
    if (!Field.isContainer())
      return expand(A, Field, Values);
    return mapChildren(A, Field, [&](Node Child, size_t) {
      if (Field.isArray() && !Child.isString())
        fail(Child.loc(), "'vars' are put in this list, so it may hold only "
                          "strings, and not " +
                              describe(Child));
      return expand(A, Child, Values);
    });
  };
  k8s::FieldSpecs Fields = Known.fields(k8s::FieldUse::Variables, Rules);
  for (Node &Object : All) {
    k8s::TypeName Type = k8s::identityOf(A, Object).Type;
    for (const k8s::FieldSpec &Spec : Fields)
      if (Type.matches(Spec.Type)) {
        Node New = k8s::changeFields(M, Object, Spec, false, Rules, Expand);
        update(M, Object, New, New);
      }
  }
}
