//===- ReviewOptions.h - Options for reports and edits in place -----------===//

#ifndef TONY_DRIVER_REVIEWOPTIONS_H
#define TONY_DRIVER_REVIEWOPTIONS_H

namespace tony {

struct ReviewOptions {
  /// `diff` gives a report even between two single documents.
  bool Report = false;
  /// Reports and explanations show the values of Secrets.
  bool ShowSecrets = false;
  /// `patch` writes each file back.
  bool InPlace = false;
};

} // namespace tony

#endif // TONY_DRIVER_REVIEWOPTIONS_H
