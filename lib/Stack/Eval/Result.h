//===- Result.h - What is printed for a component -------------------------===//

#ifndef TONY_LIB_STACK_EVAL_RESULT_H
#define TONY_LIB_STACK_EVAL_RESULT_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// Returns the sections that \p Names stand for, or fails.
SmallVector<Field> sectionsNamed(ArrayRef<std::string> Names);

/// The sections that are printed if none is asked for.
inline constexpr Field UsualSections[] = {Field::Vars,    Field::Settings,
                                          Field::Env,     Field::BackendType,
                                          Field::Backend, Field::Providers};

/// Gives the value of a section.
using SectionReader = function_ref<Node(Field)>;

/// Returns the map that is printed for a component. Without \p Sections it has
/// the usual ones, less a backend or providers that are not set.
Node outputOf(Machine &M, ArrayRef<Field> Sections, SectionReader Read);

/// Evaluates \p C, and returns it without the tags that only merging needs.
Node finalValue(Machine &M, Cell &C);

/// Where the highest file that mentions \p C does so.
SourceLoc placeOf(const Component &C);

/// Returns the error if two definitions of one component in one stack do not
/// print the same.
std::optional<Failure> disputeBetween(Evaluation &Eval, const Component &First,
                                      const Component &Second);

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_RESULT_H
