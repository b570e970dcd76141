//===- Project.h - The project file, `atmos.yaml` -------------------------===//

#ifndef TONY_LIB_STACK_LOAD_PROJECT_H
#define TONY_LIB_STACK_LOAD_PROJECT_H

#include "Functions/Runner.h"
#include "Load/FileTree.h"
#include "tony/Stack/Stack.h"

namespace tony::stack {

/// Fails at \p Range if \p Name is no list strategy.
MergeRule requireStrategy(StringRef Name, SourceRange Range);

/// What the project file says, or what holds without one. Paths are tidy.
class Project {
public:
  /// Finds and reads the project of the options' input, and adds its base path
  /// to the
  /// projects of the run and to the settings of \p Code.
  Project(Runner &Code, FileTree &Files, const StackOptions &Options);

  /// The list strategy of a stack, given what its files say. Only the thread
  /// that loads may ask.
  MergeRule strategyFor(std::optional<MergeRule> InFiles) const;

  /// What the project file puts beneath the section \p Name, or Absent.
  Node layerUnder(StringRef Name) const {
    return Name == "env" ? Env : Name == "settings" ? Settings : Node::absent();
  }

  /// The folder that holds the modules of the components of \p Type. Only the
  /// thread that loads may ask.
  std::string modulesFolder(StringRef Type) const;

  /// The path of the JSON Schema that a component calls \p Name.
  std::string schemaPath(StringRef Name) const;

  /// The name of the Atlantis project template called \p Name, or "".
  std::string atlantisTemplate(StringRef Name) const;

  /// The merged file, in which nothing has been evaluated, under the variables
  /// that beat it.
  Node Value;

  /// Empty if there is no project file.
  std::string File;
  std::string BasePath;
  std::string StacksFolder;

  std::vector<std::string> Included{"**/*"};
  std::vector<std::string> Excluded;

  /// A template that waits, or Absent.
  Node NameTemplate = Node::absent();
  /// A string, or Absent.
  Node NamePattern = Node::absent();

  bool TemplatesEnabled = true;

  /// The program that Terraform components run, which may wait, or Absent.
  Node Command = Node::absent();
  bool WorkspacesEnabled = true;
  bool GeneratesBackendFile = false;
  bool Reconfigures = false;

  /// The lowest layers of each component's sections, or Absent.
  Node Env = Node::absent();
  Node Settings = Node::absent();

private:
  void gather(const std::string &Path, const SourceFile &Source,
              SmallVectorImpl<Node> &Layers);
  std::string findFile(const StackOptions &Options) const;
  void readSettings(const std::optional<std::string> &GivenBase);
  std::string writtenBasePath() const;
  void readDelimiters();
  Node layerOfVariables() const;
  /// Returns \p Path, or its twin in the checkout that the project is read
  /// from.
  std::string inCheckout(const std::string &Path) const;
  void refuseUnsupported() const;
  void placeWithoutFile(StringRef Input,
                        const std::optional<std::string> &GivenBase);

  /// These take a dotted path. get() evaluates any `!env` there, and
  /// getWritten() does
  /// not. Both give Absent if there is no such key.
  Cell *find(StringRef Keys) const;
  Node get(StringRef Keys) const;
  Node getWritten(StringRef Keys) const;
  Node getAs(StringRef Keys, Kind Wanted) const;
  std::string getText(StringRef Keys, StringRef Otherwise) const;
  bool getFlag(StringRef Keys, bool Otherwise) const;
  void getGlobs(StringRef Keys, std::vector<std::string> &Globs) const;

  Runner &Code;
  Machine &M;
  FileTree &Files;
  std::optional<MergeRule> GivenStrategy;
  const Checkout *From;
  std::string TerraformFolder;
  Cell *Root = nullptr;
  /// The files whose imports are being read.
  std::vector<std::string> Reading;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_PROJECT_H
