//===- EmbeddedHost.h - The sources in a .tbc file, as a file system ------===//

#ifndef TONY_LIB_DRIVER_PRECOMPILED_EMBEDDEDHOST_H
#define TONY_LIB_DRIVER_PRECOMPILED_EMBEDDEDHOST_H

#include "Precompiled/Container.h"
#include "tony/VM/Host.h"

#include <memory>

namespace tony {

/// Returns a host whose working folder is the root that \p Sections recorded.
/// It has those files and folders, and nothing else.
std::unique_ptr<Host> createEmbeddedHost(ArrayRef<Section> Sections);

} // namespace tony

#endif // TONY_LIB_DRIVER_PRECOMPILED_EMBEDDEDHOST_H
