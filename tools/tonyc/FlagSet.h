//===- FlagSet.h - The flags of one command line --------------------------===//

#ifndef TONY_TOOLS_TONYC_FLAGSET_H
#define TONY_TOOLS_TONYC_FLAGSET_H

#include "tony/Driver/Options.h"
#include "tony/VM/Registry.h"

#include <functional>

namespace tony {

/// The headings of -help, in order.
enum class FlagGroup { Own, Formats, Output, Safety, Messages, Inside };

struct Flag {
  /// Its name, and then any others, after spaces.
  StringRef Names;
  /// What -help calls its value.
  StringRef Value;
  StringRef Help;
  FlagGroup Group;
  /// A flag has the first of these if it takes a value, and else the second.
  std::function<void(StringRef)> SetValue;
  std::function<void(bool)> Switch;

  StringRef name() const { return Names.split(' ').first; }
};

class FlagSet {
public:
  /// Makes the flags that every verb has.
  explicit FlagSet(Options &Opts);

  void addVerbFlags(Verb Job);
  /// Takes the option at the front of \p Arguments, with its value, off them.
  /// Returns false if there is no such option.
  bool take(ArrayRef<const char *> &Arguments);
  /// Checks the flags that were taken against one another, and throws the
  /// first mistake.
  void finish();
  /// Throws the error for \p Argument, which take() did not know.
  [[noreturn]] void refuseUnknown(StringRef Argument) const;
  ArrayRef<Flag> all() const { return All; }

  using Setter = std::function<void(StringRef Value)>;

  /// \p Names is the flag's name, and then any others, after spaces.
  void flag(StringRef Names, StringRef Help,
            const std::function<void(bool)> &Set);
  void flag(StringRef Names, StringRef Help, bool &Target) {
    flag(Names, Help, [&Target](bool On) { Target = On; });
  }
  void option(StringRef Names, StringRef Value, StringRef Help,
              const Setter &Set);
  /// An option that takes one value, of which a second draws a lint.
  void single(StringRef Names, StringRef Value, StringRef Help,
              const Setter &Set);
  template <typename T>
  void text(StringRef Names, StringRef Value, StringRef Help, T &Target) {
    single(Names, Value, Help,
           [&Target](StringRef Text) { Target = Text.str(); });
  }
  void list(StringRef Names, StringRef Value, StringRef Help,
            std::vector<std::string> &Target) {
    option(Names, Value, Help,
           [&Target](StringRef Text) { Target.push_back(Text.str()); });
  }

  /// Keeps the first mistake for finish().
  void refuse(const Twine &Message) {
    Mistake = Mistake.value_or(Message.str());
  }

  Options &Opts;
  bool Help = false, Version = false, ListsLints = false;

private:
  void limit(StringRef Name, StringRef Help, uint64_t &Target);
  void timeout(StringRef Name, StringRef Help, uint64_t &Millis);
  const Flag *find(StringRef Name) const;
  bool takeNegation(StringRef Name);

  void addFormatFlags();
  void addOutputFlags();
  void addSafetyFlags();
  void addMessageFlags();
  void addInspectionFlags();
  void addBuildFlags();

  std::vector<Flag> All;
  /// The group of the flags that are being added.
  FlagGroup Group = FlagGroup::Own;
  std::optional<std::string> Mistake;

  bool Safe = false, OperandIsText = false;
  EffectSet Allowed = 0;
};

void addStackFlags(FlagSet &Flags);
void addReviewFlags(FlagSet &Flags, Verb Job);
/// Refuses the ones of those that do not go with the other flags.
void checkReviewFlags(FlagSet &Flags);
void addKustomizeFlags(FlagSet &Flags);
void addLoopFlags(FlagSet &Flags);
void checkLoopFlags(FlagSet &Flags);

} // namespace tony

#endif // TONY_TOOLS_TONYC_FLAGSET_H
