//===- Reading.h - Reading many documents, on several threads -------------===//

#ifndef TONY_LIB_BUILD_READING_H
#define TONY_LIB_BUILD_READING_H

#include "tony/Build/Build.h"
#include "tony/Build/Steps.h"

namespace tony {

/// One file to be read.
struct ReadRequest {
  /// The text, if it has been opened. Otherwise it is opened from Path, which a
  /// failure names as \c Folder joined with \c Within.
  const SourceFile *File = nullptr;
  FormatChoice Choice;
  std::string Path;
  StringRef Folder, Within;

  /// The result: for each part of the file, the record of an array of
  /// documents.
  SmallVector<Node, 1> Records;
  /// The text has what looks like a marker. Only a request that compiles finds
  /// out.
  bool MayHoldMarkers = false;
};

/// Carries out \p Requests. If \p Compiles is set, the eval tags of each
/// document are compiled too.
void readAll(Machine &M, BuildContext &Context,
             ArrayRef<ReadRequest *> Requests, bool Compiles);

/// Appends the documents that \p Records hold, or throws their errors.
void appendDocuments(Machine &M, ArrayRef<Node> Records,
                     std::vector<Node> &Documents);

/// The same for the documents of a build's source.
void appendDocuments(Machine &M, const ReadRequest &Read,
                     std::vector<Document> &Documents);

} // namespace tony

#endif // TONY_LIB_BUILD_READING_H
