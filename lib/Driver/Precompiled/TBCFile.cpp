//===- TBCFile.cpp - Loading a .tbc file ----------------------------------===//

#include "Precompiled/TBCFile.h"
#include "Precompiled/EmbeddedHost.h"
#include "Precompiled/Stamp.h"
#include "Precompiled/TBCWriter.h"
#include "tony/Host/MappedFile.h"
#include "tony/Host/SystemHost.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Image.h"

#include "llvm/Support/Path.h"

using namespace tony;

bool tony::isTBCName(StringRef Path) {
  return Path.take_back(4).equals_insensitive(".tbc");
}

/// Runs \p Step, saying of any failure that it is one of the file \p Path.
static void loading(StringRef Path, StringRef Why, function_ref<void()> Step) {
  try {
    Step();
  } catch (const Failure &Error) {
    fail("cannot load '" + Path + "': " + Why + Error.Message);
  }
}

TBCFile::TBCFile(Session &S, StringRef Path, bool MayMap) : S(S), Path(Path) {
  if (S.Run.OnRead)
    S.Run.OnRead(Path);
  StringRef Content = MayMap ? mapUnchanging(Path).value_or("") : "";
  if (Content.empty()) {
    llvm::Expected<PaddedText> Read =
        createSystemHost()->readFile(Path, S.Memory, UINT64_MAX);
    check(Read.takeError(), "cannot read '" + Path + "': ");
    Content = Read->str();
  }
  open(reinterpret_cast<uintptr_t>(Content.data()) % alignof(Node)
           ? S.Memory.save(Content)
           : Content);
  Root = chooseRoot();
  S.Run.Projects = {Root};
}

void TBCFile::open(StringRef Content) {
  Bytes = Content;
  S.Threads.expectInput(Bytes.size() / 4);
  loading(Path, "", [&] {
    Parts = Container::read(
        Bytes, [&](size_t Count, function_ref<void(size_t)> Body) {
          S.Threads.forEach(S.Main, Count, Count > 2,
                            [&](Machine &, size_t I) { Body(I); });
        });
  });
}

std::string TBCFile::chooseRoot() {
  Host &World = S.Run.World;
  if (S.Opts.Root) {
    if (World.status(*S.Opts.Root).Kind != FileKind::Folder)
      fail("the root '" + *S.Opts.Root + "' is not a folder");
    return *S.Opts.Root == "." ? "" : *S.Opts.Root;
  }
  std::string Folder = llvm::sys::path::parent_path(Path).str();
  auto Recorded = llvm::find_if(Parts.Sections, [](auto &Part) {
    return Part.Kind == SectionKind::Root;
  });
  if (Recorded == Parts.Sections.end() || Recorded->Name.empty())
    return Folder;
  std::string Wanted = pathFromRoot(Folder, Recorded->Name);

  // The root is what -safe confines a run to, so a file may not choose it
  // freely.
  if (!(S.Run.Denied & FileEffect) || liesWithin(World, Wanted, Folder) ||
      liesWithin(World, Wanted, ""))
    return Recorded->Name.contains("..")
               ? relativePath(World.realPath("."), World.realPath(Wanted))
               : Wanted;
  S.Main.Warnings.emplace_back(
      Severity::Note, SourceRange(),
      "the root that '" + Path +
          "' records is outside its folder and the working folder, "
          "so under -safe its own folder is the root; -root names another");
  return Folder;
}

Options TBCFile::optionsOfCompilation() const {
  Options Opts;
  Opts.Job = Verb::Eval;
  Opts.Emit = S.Opts.Emit == EmitStage::Ops ? EmitStage::Ops : EmitStage::TBC;
  Opts.Max = S.Opts.Max;
  Opts.Optimize = S.Opts.Optimize;
  Opts.Style.Comments = S.Opts.Style.Comments;
  for (auto [Kind, Name, Value] : Parts.Sections) {
    if (Kind != SectionKind::Option)
      continue;
    if (Name == "build")
      Opts.Job = Verb::Build;
    if (Name == "build" || Name == "eval")
      Opts.Inputs.push_back(Value.str());
    else if (Name == "profile" || Name == "set")
      (Name == "set" ? Opts.Settings : Opts.Profiles).push_back(Value.str());
    else if (Name == "input-format" || Name == "default-format")
      (Name == "input-format" ? Opts.InputFormat : Opts.DefaultFormat) =
          formatNamed(Value);
    Opts.EvalAll |= Name == "all";
    Opts.UseYamlCpp |= Name == "yaml-cpp";
  }
  return Opts;
}

/// Puts a file compiled from the embedded sources in the place of this one.
void TBCFile::recompile() {
  Options Opts = optionsOfCompilation();
  std::unique_ptr<Host> Embedded = createEmbeddedHost(Parts.Sections);
  Session Again(Opts, *Embedded, S.Run.Natives);
  Again.Run.Explains = S.Run.Explains;
  Again.Instrumentation.Lowered = S.Instrumentation.Lowered;
  try {
    open(S.Memory.save(compileToBytes(Again, ".")));
  } catch (const Failure &Error) {
    std::string Place = Again.Sources.describe(Error.Range.Loc);
    fail("cannot compile the sources in '" + Path + "': " + Place +
         (Place.empty() ? "" : ": ") + Error.Message);
  }
}

void TBCFile::addSources() {
  for (auto [Kind, Name, Data] : Parts.Sections) {
    if (Kind == SectionKind::File)
      Files.push_back(&S.Sources.add(pathFromRoot(Root, Name), Data));
    else if (Kind == SectionKind::Text)
      S.Sources.add(Name.str(), Data);
    else if (Kind == SectionKind::Slot)
      S.Run.Slots.add(Name);
  }
}

SmallVector<Node> TBCFile::readSource() {
  Options Opts = optionsOfCompilation();
  SmallVector<Node> Documents;
  for (auto [Kind, Name, Data] : Parts.Sections) {
    if (Kind == SectionKind::File ? !llvm::is_contained(Opts.Inputs, Name)
                                  : Name != "<stdin>")
      continue;
    FormatChoice Choice = Opts.Job == Verb::Build
                              ? FormatChoice::forProgram(Name)
                              : FormatChoice::forDocument(
                                    Name, Opts.InputFormat, Opts.DefaultFormat);
    S.Files.reader(S.Main).read(
        S.Files.openText(S.Main, pathFromRoot(Root, Name), Data), Choice,
        Documents);
  }
  return Documents;
}

/// Says how \p File differs from its namesake on disk, or returns "".
static StringRef findChange(Session &S, Machine &M, const SourceFile &File) {
  if ((S.Run.Denied & FileEffect) && leavesProject(S.Run, File.Name))
    return "";
  FileStatus Status = S.Run.World.status(File.Name);
  if (Status.Kind != FileKind::File)
    return "has gone";

  Node Same = makeRecord(M, [&] {
    return Node::boolean(S.Files.open(M, File.Name, "").Text == File.Text);
  });
  return valueOfRecord(Same).isBool() && valueOfRecord(Same).getBool()
             ? ""
             : "has changed";
}

void TBCFile::warnOfStaleSources(const Build &B) {
  Host &World = S.Run.World;
  // Away from its sources, the file stands alone.
  if (Files.empty() || World.status(Files[0]->Name).Kind == FileKind::Missing)
    return;
  S.Builds.RunningTBC = Path;
  Unchanged Proven = checkStamp(S, Path, Bytes, Parts, Root);
  std::vector<StringRef> Changes(Proven == Unchanged::Nothing ? Files.size()
                                                              : 0);
  S.Threads.forEach(
      S.Main, Changes.size(), Changes.size() > 64,
      [&](Machine &M, size_t I) { Changes[I] = findChange(S, M, *Files[I]); });
  for (size_t I = 0; I != Changes.size(); ++I)
    if (!Changes[I].empty())
      S.Builds.warnOfStaleSource(Files[I]->Name, Changes[I]);

  std::string Profiles = B.resolve("profiles");
  if (!B.Code.isPlain())
    for (const std::string &File : profileFiles(B))
      if (B.Profiles.Stored.lookup(File).isAbsent())
        S.Builds.warnOfStaleSource(joinPath(Profiles, File), "has been added");
  // No walk need then be done again.
  if (Proven == Unchanged::FilesAndFolders)
    S.Builds.RunningTBC.reset();
}

static void verifyFunctions(Session &S, ArrayRef<const Node *> Functions) {
  constexpr size_t Batch = 512;
  SmallVector<Node> Records((Functions.size() + Batch - 1) / Batch);
  S.Threads.forEach(S.Main, Records.size(), Records.size() > 2,
                    [&](Machine &M, size_t I) {
                      Records[I] = makeRecord(M, [&] {
                        for (const Node *Function :
                             Functions.drop_front(I * Batch).take_front(Batch))
                          verifyFunction(Node::load(Function), S.Run.Natives,
                                         S.Run.Slots.names().size());
                        return Node();
                      });
                    });
  for (Node Record : Records)
    replay(S.Main, Record);
}

Build TBCFile::load(bool FromSource) {
  if (S.Opts.EvalAll && !optionsOfCompilation().EvalAll)
    throw UsageFailure(
        "-a changes what is compiled, so it must be given when '" + Path +
        "' is made");
  bool IsCurrent =
      Parts.Version ==
      CodeVersion{BytecodeVersion, fingerprintOfCode(S.Run.Natives)};
  if (!IsCurrent)
    S.Main.Warnings.emplace_back(
        Severity::Note, SourceRange(),
        "'" + Path +
            "' holds the bytecode of another release, so its sources "
            "are compiled again; -emit=tbc on them would save that");
  if (!IsCurrent || FromSource)
    recompile();

  Node Record = Node::absent();
  loading(Path, "it is damaged: ", [&] {
    addSources();
    std::vector<const Node *> Functions;
    for (const Section &Part : Parts.Sections)
      if (Part.Kind == SectionKind::Image)
        Record = loadImage(Bytes, Part.Data, Functions);
    verifyFunctions(S, Functions);
    if (!Record.isArray() || !valueOfRecord(Record).isObject())
      fail("it holds no program");
  });
  Build Loaded(S.Builds, {valueOfRecord(Record)}, Root);
  warnOfStaleSources(Loaded);
  replay(S.Main, Record);
  return Loaded;
}
