//===- Sections.cpp - The parts of a manifest that must be maps -----------===//
//
// A null section has to become an empty map before files merge, or it would win
// over the sections beneath it. Whether a file's `vars` is a section at all is
// known only once all the imports are, so this is a step of its own.
//
//===----------------------------------------------------------------------===//

#include "Functions/Written.h"
#include "Load/Layer.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"

using namespace tony;
using namespace tony::stack;

/// Applies \p Fn to the entries of \p Value, which must be a map that is
/// written out.
static Node mapEntries(Arena &A, Node Value, const Twine &Name,
                       function_ref<Node(StringRef Key, Node Child)> Fn) {
  requireKnown(Value, "'" + Name + "'");
  Value = checkSection(A, Value, Name);
  if (Value.isAbsent())
    return Value;
  return mapLayer(A, Value, [&](Node Child, size_t I) {
    return Fn(Value.entries()[I].name(), Child);
  });
}

static bool isSection(StringRef Key) {
  static constexpr StringLiteral Names[] = {"vars",
                                            "settings",
                                            "env",
                                            "providers",
                                            "metadata",
                                            "backend",
                                            "remote_state_backend",
                                            "locals"};
  return llvm::is_contained(Names, Key);
}

/// Checks the sections of a component, a type's section or a block of
/// overrides.
static Node checkOwner(Arena &A, Node Owner, const Twine &Name) {
  checkStack();
  return mapEntries(A, Owner, Name, [&](StringRef Key, Node Child) {
    if (Key == "overrides")
      return checkOwner(A, Child, Name + ".overrides");
    return isSection(Key) ? checkSection(A, Child, Name + "." + Key) : Child;
  });
}

static Node requireKnownKeys(Node Map) {
  for (size_t I = 0; Map.isObject() && I != Map.size(); ++I)
    requireKnown(Map.entries()[I].Key, "a name under 'components'");
  return Map;
}

static Node checkComponents(Arena &A, Node Components) {
  return requireKnownKeys(
      mapEntries(A, Components, "components", [&](StringRef Type, Node OfType) {
        return requireKnownKeys(mapEntries(
            A, OfType, "components." + Type, [&](StringRef Name, Node Body) {
              return checkOwner(A, Body, "components." + Type + "." + Name);
            }));
      }));
}

Node stack::checkSections(Arena &A, Layer &File) {
  if (!File.Sections.isAbsent())
    return File.Sections;
  File.Sections = mapEntries(A, File.Body, "", [&](StringRef Key, Node Child) {
    if (Key == "components")
      return checkComponents(A, Child);
    if (Key == "vars" || Key == "settings" || Key == "env" || Key == "metadata")
      return checkSection(A, Child, Key);
    if (Key == "overrides" || Key == "terraform" || Key == "helmfile" ||
        Key == "packer")
      return checkOwner(A, Child, Key);
    // Any other key may be a type of some other file's components, or just
    // data.
    if (Key != "name" && isPlainNull(Child))
      return makeObject(A, {}, Child.loc());
    if (!isPlainMap(Child))
      return Child;
    return mapEntries(A, Child, Key, [&](StringRef Inner, Node Value) {
      return isSection(Inner) && (Value.isNull() || Value.hasCode())
                 ? checkSection(A, Value, Inner)
                 : Value;
    });
  });
  return File.Sections;
}
