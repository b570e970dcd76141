//===- Server.h - The language server -------------------------------------===//
//
// The server knows no rule of a build or a stack. After each edit it makes the
// Inspection that `tonyc check` would (Driver/Check.h), on a Host that serves
// the editor's buffers. It keeps only the buffers and the diagnostics, so
// nothing can go stale and memory does not grow. Under lib/LSP:
//
//   Channel      messages on standard input and output
//   Messages     their JSON
//   Protocol     URIs, and positions in UTF-16 units
//   BufferHost   the files as the editor has them, and no command or request
//   Workspace    which target each open file belongs to, and its diagnostics
//   Cursor       what is written at a position
//   Question     a cursor, with the values that the code there can see
//   Answers      hover, definition and completion
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LSP_SERVER_H
#define TONY_LSP_SERVER_H

#include "tony/Driver/Check.h"

namespace tony {

/// Speaks the Language Server Protocol on standard input and output until the
/// editor ends the session, and returns the exit status.
int runLanguageServer(const CheckContext &Context);

} // namespace tony

#endif // TONY_LSP_SERVER_H
