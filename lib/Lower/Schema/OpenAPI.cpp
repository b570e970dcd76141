//===- OpenAPI.cpp - Kubernetes' schemas, as JSON Schema ------------------===//
//
// The API server does not read a schema quite as JSON Schema does. Each part is
// restated just before it is lowered:
//
//   {properties: {port: …}}               ==>   …, additionalProperties: false
//   {type: string, format: int-or-string} ==>   {type: [integer, string]}
//
// The rules that are about a document, and not about its schema, are in Check.
//
//===----------------------------------------------------------------------===//

#include "Schema/JSONSchema.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/DataOps.h"

using namespace tony;
using namespace tony::schema;

namespace {
/// What one machine has compiled.
struct CompiledObjects {
  std::unique_ptr<JSONLowering> Lowering;
  /// By the address of the schema for `metadata`.
  llvm::DenseMap<const void *, Node> Metadata;
  /// By the addresses of the kind's schema and of that for `metadata`.
  llvm::DenseMap<std::pair<const void *, const void *>, Node> Kinds;
};
} // namespace

/// The keys that the built-in schemas call required, but that the server fills
/// in or does without. test/Kubernetes/strict-validation.test asks it.
static constexpr std::pair<StringRef, StringRef> NeedlessKeys[] = {
    {"CSIDriver", "spec"},
    {"CSINode", "spec"},
    {"CSINodeSpec", "drivers"},
    {"ControllerRevision", "revision"},
    {"CustomResourceDefinitionVersion", "served"},
    {"CustomResourceDefinitionVersion", "storage"},
    {"DeviceClass", "spec"},
    {"EndpointSlice", "endpoints"},
    {"HTTPHeader", "value"},
    {"LimitRangeSpec", "limits"},
    {"PodFailurePolicy", "rules"},
    {"PodFailurePolicyOnPodConditionsPattern", "status"},
    {"PreferredSchedulingTerm", "preference"},
    {"PriorityClass", "value"},
    {"ResourceClaim", "spec"},
    {"ResourceClaimTemplate", "spec"},
    {"ResourceClaimTemplateSpec", "spec"},
    {"RoleRef", "apiGroup"},
    {"SleepAction", "seconds"},
    {"Sysctl", "value"},
    {"TokenRequest", "audience"},
};

static bool says(Node Schema, StringRef Key, Node Value = Node::boolean(true)) {
  return equalValues(Schema.lookup(Key), Value);
}

static bool isBuiltIn(const Surroundings &In) {
  return startsWith(In.Name, "io.k8s.api");
}

/// OpenAPI 3 gives each required key of a Go struct its zero as a default,
/// which the server does not take for a value.
static bool mayBeLeftOut(Node Schema, StringRef Key, const Surroundings &In) {
  if (isBuiltIn(In) &&
      llvm::is_contained(NeedlessKeys,
                         std::pair(In.Name.rsplit('.').second, Key)))
    return true;
  Node Property = Schema.lookup("properties").lookup(Key),
       Default = Property.lookup("default");
  if (Default.isAbsent() || Default.isNull())
    return says(Property, "nullable");
  bool IsZero = Default.isContainer() || Default.isString()
                    ? Default.empty()
                    : equalValues(Default, Node::integer(0)) ||
                          equalValues(Default, Node::boolean(false));
  return !IsZero || !isBuiltIn(In);
}

static Node typesNamed(Arena &A, StringRef One, StringRef Other,
                       SourceLoc Loc) {
  return makeArray(A, {Node::string(One), Node::string(Other)}, Loc);
}

/// Returns \p Schema with the keys that every object may have.
static Node asResource(Arena &A, Node Schema, Node Metadata) {
  Node Listed = Schema.lookup("properties");
  if (!Listed.isObject() && !Listed.isAbsent())
    return Schema;
  Node Own = Listed.lookup("metadata");
  if (Listed.isAbsent() || Listed.empty())
    Schema = withField(A, Schema, "x-kubernetes-preserve-unknown-fields",
                       Node::boolean(true));
  for (StringRef Key : {"apiVersion", "kind"})
    if (Listed.lookup(Key).isAbsent())
      Listed = withField(A, Listed, Key, Node::boolean(true));

  // What a custom resource says of its metadata only adds to the usual rules.
  if (Own.lookup("$ref").isAbsent() && Own.lookup("allOf").isAbsent()) {
    SmallVector<Node, 2> Both;
    for (Node Part : {Metadata, Own})
      if (!Part.isAbsent())
        Both.push_back(Part);
    Listed = withField(A, Listed, "metadata",
                       withField(A, Node(), "allOf", makeArray(A, Both)));
  }
  return withField(A, Schema, "properties", Listed);
}

/// OpenAPI cannot describe the fields of a definition that hold a schema or
/// else something simpler, such as `items`, and so says nothing of them.
static Node schemaOrOther(Arena &A, const Surroundings &In) {
  StringRef Folder = In.Resource.lookup("definitions").isAbsent()
                         ? "#/components/schemas/"
                         : "#/definitions/";
  Node Reference = makeString(
      A, (Folder + In.Name.rsplit('.').first + ".JSONSchemaProps").str());
  Node Inner = withField(A, Node(), "$ref", Reference);
  ObjectBuilder Result;
  Result.set("if", withField(A, Node(), "type", Node::string("object")));
  Result.set("then", Inner);
  if (endsWith(In.Name, "OrArray"))
    Result.set("items", Inner);
  return Result.finish(A);
}

static Node restate(Arena &A, Node Schema, Surroundings &In) {
  SourceLoc Loc = Schema.loc();
  auto Set = [&](StringRef Key, Node Value) {
    Schema = withField(A, Schema, Key, Value).withLoc(Loc);
  };
  if (endsWith(In.Name, "api.resource.Quantity"))
    return withField(A, Node(), "type", typesNamed(A, "number", "string", Loc));
  // The server reads such a field in a way that passes over unknown keys.
  if (In.Name.contains(".JSONSchemaPropsOr")) {
    Schema = schemaOrOther(A, In);
    In.Name = "";
    In.AllowsUnknownKeys = true;
    return Schema;
  }
  if (says(Schema, "x-kubernetes-int-or-string") ||
      says(Schema, "format", Node::string("int-or-string")))
    Set("type", typesNamed(A, "integer", "string", Loc));
  if (says(Schema, "format", Node::string("int32")))
    for (auto [Key, Bound] :
         {std::pair("minimum", INT32_MIN), std::pair("maximum", INT32_MAX)})
      if (Schema.lookup(Key).isAbsent())
        Set(Key, Node::integer(Bound, Schema.lookup("format").loc()));

  // To Go, an empty string is the same as none.
  if (Node Values = Schema.lookup("enum");
      Values.isArray() && isBuiltIn(In) && !In.IsCombined) {
    Set("enum", Node::absent());
    Set("if", withField(A, Node(), "const", Node::string("")));
    Set("else", withField(A, Node(), "enum", Values));
  }

  if (Node Keys = Schema.lookup("required"); Keys.isArray())
    Set("required", mapChildren(A, Keys, [&](Node Key, size_t) {
          return Key.isString() && mayBeLeftOut(Schema, Key.getString(), In)
                     ? Node::absent()
                     : Key;
        }));

  if (says(Schema, "x-kubernetes-embedded-resource"))
    Schema = asResource(A, Schema, In.Metadata).withLoc(Loc);
  if (Node Listed = Schema.lookup("properties");
      Listed.isObject() && !Listed.empty() && !In.IsCombined &&
      !In.AllowsUnknownKeys &&
      Schema.lookup("additionalProperties").isAbsent() &&
      !says(Schema, "x-kubernetes-preserve-unknown-fields"))
    Set("additionalProperties", Node::boolean(false, Loc));
  return Schema;
}

static Surroundings surroundingsOf(OpenAPISchema Written) {
  return {.Resource =
              Written.Document.isAbsent() ? Written.Schema : Written.Document,
          .Version = JSONDraft::OpenAPI,
          .Name = Written.Name};
}

CompiledSchema tony::lowerObjectSchema(Machine &M, OpenAPISchema Object,
                                       OpenAPISchema Metadata) {
  auto &Known = M.local<CompiledObjects>();
  std::pair Key(Object.Schema.rawAddress(), Metadata.Schema.rawAddress());
  if (auto Found = Known.Kinds.find(Key); Found != Known.Kinds.end())
    return {Found->second};

  // A fault in a schema leaves parts uncompiled, so then nothing is kept.
  CompiledObjects Own = std::exchange(Known, CompiledObjects());
  if (!Own.Lowering)
    Own.Lowering = std::make_unique<JSONLowering>(M, nullptr, restate);
  Surroundings In = surroundingsOf(Object);
  if (!Metadata.Schema.isAbsent()) {
    auto [Compiled, IsNew] = Own.Metadata.try_emplace(Key.second);
    if (IsNew)
      Compiled->second =
          Own.Lowering->lower(Metadata.Schema, surroundingsOf(Metadata)).Tree;
    if (Compiled->second.is(Kind::Function))
      In.Metadata = Compiled->second;
  }
  Node Root = withField(M.Memory, Object.Schema,
                        "x-kubernetes-embedded-resource", Node::boolean(true));
  CompiledSchema Result = Own.Lowering->finish(Own.Lowering->lower(Root, In));
  Own.Kinds[Key] = Result.Tree;
  Known = std::move(Own);
  return Result;
}
