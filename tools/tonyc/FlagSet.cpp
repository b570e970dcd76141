//===- FlagSet.cpp - Kinds of flag, and taking them off a line ------------===//
//
// llvm::cl is not used, because setting it up takes a tenth of a small build's
// time, and it would take an argument such as `@type` for a response file.
//
//===----------------------------------------------------------------------===//

#include "FlagSet.h"
#include "tony/IR/Lint.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

void FlagSet::flag(StringRef Names, StringRef Help,
                   const std::function<void(bool)> &Set) {
  All.push_back({Names, "", Help, Group, nullptr, Set});
}

void FlagSet::option(StringRef Names, StringRef Value, StringRef Help,
                     const Setter &Set) {
  All.push_back({Names, Value, Help, Group, Set, nullptr});
}

void FlagSet::single(StringRef Names, StringRef Value, StringRef Help,
                     const Setter &Set) {
  auto Last = std::make_shared<std::optional<std::string>>();
  option(Names, Value, Help, [this, Names, Set, Last](StringRef Text) {
    if (Last->value_or(Text.str()) != Text)
      Opts.RepeatedOptions.push_back(Names.split(' ').first.str());
    *Last = Text.str();
    Set(Text);
  });
}

void FlagSet::limit(StringRef Name, StringRef Help, uint64_t &Target) {
  single(Name, "N", Help, [this, Name, &Target](StringRef Text) {
    if (Text.getAsInteger(10, Target) || Target == 0)
      refuse("-" + Name + " takes a positive whole number");
  });
}

void FlagSet::timeout(StringRef Name, StringRef Help, uint64_t &Millis) {
  single(Name, "DURATION", Help, [this, Name, &Millis](StringRef Text) {
    int64_t Nanoseconds = parseDuration(Text).value_or(0);
    if (Nanoseconds <= 0)
      return refuse("-" + Name +
                    " takes a positive duration, such as 500ms, 90s or 5m");
    Millis = (Nanoseconds - 1) / 1'000'000 + 1;
  });
}

static StringRef nameOfOption(StringRef Argument) {
  return Argument.ltrim('-').split('=').first;
}

const Flag *FlagSet::find(StringRef Name) const {
  for (const Flag &F : All)
    if (llvm::is_contained(llvm::split(F.Names, ' '), Name))
      return &F;
  return nullptr;
}

/// Takes `Wno-LINT`, or `no-FLAG` for any flag without a value.
bool FlagSet::takeNegation(StringRef Name) {
  if (Name.consume_front("Wno-")) {
    lintNamed(Name);
    Opts.LintsOff.push_back(Name.str());
    return true;
  }
  const Flag *Found = Name.consume_front("no-") ? find(Name) : nullptr;
  if (!Found || !Found->Switch)
    return false;
  Found->Switch(false);
  return true;
}

bool FlagSet::take(ArrayRef<const char *> &Arguments) {
  StringRef Argument = Arguments[0], Value = Argument.split('=').second;
  bool HasValue = Argument.contains('=');
  const Flag *Found = find(nameOfOption(Argument));
  if (!Found && !takeNegation(Argument.ltrim('-')))
    return false;
  Arguments = Arguments.drop_front();
  if (!Found)
    return true;

  if (Found->Switch) {
    if (HasValue && Value != "true" && Value != "false")
      throw UsageFailure("-" + nameOfOption(Argument) +
                         " takes no value but true or false");
    Found->Switch(Value != "false");
    return true;
  }
  if (!HasValue) {
    if (Arguments.empty())
      throw UsageFailure(Argument + " needs a value");
    Value = Arguments[0];
    Arguments = Arguments.drop_front();
  }
  Found->SetValue(Value);
  return true;
}

void FlagSet::refuseUnknown(StringRef Argument) const {
  SmallVector<StringRef> Names;
  for (const Flag &F : All)
    llvm::append_range(Names, llvm::split(F.Names, ' '));
  llvm::sort(Names);
  StringRef Name = nameOfOption(Argument);
  throw UsageFailure("unknown option '-" + Name + "'" +
                     (Name.size() > 1 ? didYouMean(Name, Names, "-") : ""));
}
