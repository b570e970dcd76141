//===- CompiledBuild.h - A build, or plain documents, compiled ------------===//
//
// A compiled build is a tree like any other, with functions in it, so writing
// it to a .tbc file and printing its bytecode are plain walks. The structs here
// are typed views of that tree, as CompiledFunction is of a function. They own
// nothing.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_COMPILEDBUILD_H
#define TONY_BUILD_COMPILEDBUILD_H

#include "tony/IR/Format.h"
#include "tony/VM/DataOps.h"

namespace tony {

class Workers;

/// A patch, a rule or a patch entry that names a file.
struct CompiledEdit {
  Node Tree;

  /// The path, which may wait, if the entry names a patch file. Else Absent.
  Node file() const { return Tree.lookup("file"); }
  /// The functions of the pattern, and of a patch or of a rule's requirement.
  Node match() const { return Tree.lookup("match"); }
  Node patch() const { return Tree.lookup("patch"); }
  Node require() const { return Tree.lookup("require"); }
  /// The markers that thread-env lifted out of those.
  Node lifted() const { return Tree.lookup("lifted"); }
  /// What the pattern needs (Lower/Guards.h). It is Absent under -O0.
  Node guards() const { return Tree.lookup("guards"); }
  /// The patch as it was written, which is kept for -explain.
  Node written() const { return Tree.lookup("written"); }
  /// The names that the patch gives in another tool's syntax, or Absent.
  Node foreignNames() const { return Tree.lookup("foreign"); }
  /// The entry as it was written, if it includes a file and so is compiled only
  /// when it is linked.
  Node uncompiled() const { return Tree.lookup("uncompiled"); }
  Node message() const { return Tree.lookup("message"); }
  /// The path, which may wait, of the schema that a rule has for a requirement.
  Node schema() const { return Tree.lookup("schema"); }
  /// Whether the rule came from the command line, and so not from the root.
  bool isGiven() const { return Tree.lookup("given").isBool(); }
  /// Whether the patch has a `!strategic` or a `!k8s`.
  bool isForKubernetes() const { return Tree.lookup("kubernetes").isBool(); }
  /// Whether the entry has no pattern, and a file of patches that each name
  /// their object.
  bool choosesByName() const { return Tree.lookup("named").isBool(); }
};

/// An item of `sources:` or `patches:`. An item, or a whole list, that a marker
/// or a tag gives is not one of these, but a node that waits.
struct CompiledEntry {
  Node Tree;

  /// Its `if:`, which may wait, or Absent.
  Node condition() const { return Tree.lookup("if"); }
  /// Whether the condition reads a name that the entry binds, and so is decided
  /// in each turn.
  bool decidesEachTurn() const { return Tree.lookup("late").isBool(); }
  /// The record (Link/Record.h) of a CompiledEdit, or of a source's keys,
  /// either with `each` and `env`. It is a record because a mistake under a
  /// false condition must not fail the build.
  Node body() const { return Tree.lookup("body"); }
};

/// The tables of the files that were read ahead of time (Link/FileCache.h).
struct StoredFiles {
  Node Tree;

  static StoredFiles make(Arena &A, Node Profiles, Node Patches, Node Folders,
                          Node Sources, Node Builds, Node Schemas);

  Node profiles() const { return Tree.lookup("profiles"); }
  Node patches() const { return Tree.lookup("patches"); }
  /// Each value is a FolderListing.
  Node folders() const { return Tree.lookup("folders"); }
  Node sources() const { return Tree.lookup("sources"); }
  /// Each value is a CompiledBuild, with the record of its warnings as `said`.
  Node builds() const { return Tree.lookup("builds"); }
  Node schemas() const { return Tree.lookup("schemas"); }
};

/// What the walk of a source folder found, as paths under it.
struct FolderListing {
  Node Tree;

  /// The documents' files, in the order that they are read.
  NodeRange<Node> files() const { return Tree.elements()[0].elements(); }
  /// The folders that were listed. The first is "".
  NodeRange<Node> folders() const { return Tree.elements()[1].elements(); }
  /// The links to folders, which were passed over.
  NodeRange<Node> links() const { return Tree.elements()[2].elements(); }
};

struct CompiledBuild {
  Node Tree;

  /// The layers of the environment, lowest first (Lower/Edit.h).
  NodeRange<Node> layers() const { return Tree.lookup("layers").elements(); }
  /// Plain documents have these in place of sources, and no other part below.
  Node documents() const { return Tree.lookup("documents"); }
  bool isPlain() const { return !documents().isAbsent(); }

  /// The name of the build file under the root.
  StringRef fileName() const { return Tree.lookup("file").getString(); }
  /// Lists of CompiledEntry.
  Node sources() const { return Tree.lookup("sources"); }
  Node patches() const { return Tree.lookup("patches"); }
  /// A list of CompiledEdit, or Absent.
  Node rules() const { return Tree.lookup("verify"); }
  /// The values of `envSchema:` and `schemas:`, which may wait, or Absent.
  Node envSchema() const { return Tree.lookup("envSchema"); }
  Node schemas() const { return Tree.lookup("schemas"); }
  /// The keys of `output:`, whose values may wait.
  Node output() const { return Tree.lookup("output"); }
  /// A bit for each Lint that `lints:` turns off.
  uint64_t lintsOff() const {
    Node Bits = Tree.lookup("lints");
    return Bits.isInt() ? Bits.getInt() : 0;
  }
  bool keepsComments() const {
    Node Comments = output().lookup("comments");
    return Comments.isBool() && Comments.getBool();
  }
  StoredFiles storedFiles() const { return {Tree.lookup("inputs")}; }

  void setLayers(Arena &A, ArrayRef<Node> Layers);
  void setStoredFiles(Arena &A, StoredFiles Files) {
    Tree = withField(A, Tree, "inputs", Files.Tree);
  }
  /// Adds the compiled \p Rules of the command line after its own.
  void addRules(Arena &A, Node Rules);
};

/// Whether \p Document has a top-level `build:` key.
bool isBuildFile(Node Document);

/// The names by which a folder's build file is found, in order.
inline constexpr StringLiteral BuildFileNames[] = {"build.tony", "build.yaml",
                                                   "build.json"};

/// Returns the build file of \p Input, which is that file or its folder.
std::string findBuildFile(Host &World, StringRef Input);

/// Compiles \p Document, the content of the build file \p File. \p Threads, if
/// given, share a long list of patches.
CompiledBuild compileBuild(Machine &M, const SourceFile &File, Node Document,
                           Workers *Threads = nullptr);

/// Compiles documents that are to be evaluated one by one. If \p Live is set,
/// each is taken to be under `!eval`.
CompiledBuild compileDocuments(Machine &M, ArrayRef<Node> Documents, bool Live);

/// A source has exactly one of these.
inline constexpr StringRef SourceKeys[] = {"dir",   "file", "url", "exec",
                                           "build", "docs", "helm"};

enum class EntryKind : uint8_t { Source, Patch };

/// Compiles the `sources:` or `patches:` of a build, or a patch file.
Node compileEntries(Machine &M, Node List, EntryKind Kind,
                    Workers *Threads = nullptr);

/// Compiles a `{match, patch}` or a rule that includes no file, or no longer
/// does.
CompiledEdit compileEdit(Machine &M, Node Written);

/// Compiles a list of `{match, require, message}`.
Node compileRules(Machine &M, Node List);

/// Returns the layer that \p Profile, the document of a profile, stands for.
Node compileProfile(Machine &M, Node Profile);

} // namespace tony

#endif // TONY_BUILD_COMPILEDBUILD_H
