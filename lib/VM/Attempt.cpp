//===- Attempt.cpp - Work that may not finish -----------------------------===//

#include "tony/VM/Attempt.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tony;

void Attempt::keepWarnings(Machine &M) {
  for (Diagnostic &D : std::exchange(Warnings, {}))
    M.Warnings.push_back(std::move(D));
}

void Attempt::replay(Machine &M) {
  keepWarnings(M);
  if (How == Ending::Failed)
    throw Failure(*Error);
  if (How == Ending::HandedOff)
    throw Handoff{Why};
}

Attempt tony::attempt(Machine &M, Restraint Limit, function_ref<void()> Work) {
  llvm::SaveAndRestore<Restraint> Restrain(M.Restrained,
                                           std::max(M.Restrained, Limit));
  Machine::Budget Before = M.Left;
  size_t Earlier = M.Warnings.size();
  Attempt Result;
  try {
    Work();
  } catch (Failure &Error) {
    Result.How = Ending::Failed;
    Result.Error = std::move(Error);
  } catch (const Handoff &Stop) {
    Result.How = Ending::HandedOff;
    Result.Why = Stop.Why;
  }
  if (Result.isDone() && M.Warnings.size() == Earlier)
    return Result;
  auto First = M.Warnings.begin() + Earlier;
  std::move(First, M.Warnings.end(), std::back_inserter(Result.Warnings));
  M.Warnings.erase(First, M.Warnings.end());
  M.Left = Before;
  return Result;
}

//===--- Checkpoints ------------------------------------------------------===//

bool Checkpoint::run(function_ref<void()> Part) {
  if (Failures >= MostFailures) {
    IsIncomplete = true;
    return false;
  }
  try {
    Part();
    return true;
  } catch (const Failure &Error) {
    if (Error.Cause == Failure::Usage)
      throw;
    add(Error);
  } catch (const Handoff &Stop) {
    if (Stop.Why != Handoff::AfterError)
      throw;
    IsIncomplete = true;
  }
  return false;
}

void Checkpoint::add(const Failure &Error) {
  // Broken rules are cheap to find, and a list of them is wanted whole.
  bool IsRule = Error.Cause == Failure::BrokenRule;
  if (!M.Run.isCheck()) {
    M.HasFailed = true;
    Failures += !IsRule;
  } else if (Error.Cause == Failure::OutOfSteps) {
    // A check wants every error, so only those that are slow to find stop it.
    Failures += MostFailures / 4;
  }

  if (!Errors) {
    Errors = std::make_unique<Failure>(Error);
    return;
  }
  // A rejected patch is an answer only if nothing else is wrong.
  if (Error.Cause != Errors->Cause)
    Errors->Cause = Failure::Input;
  constexpr size_t MostErrorsOfCheck = 1000;
  if (M.Run.isCheck() && Errors->Later.size() >= MostErrorsOfCheck)
    return;
  for (Diagnostic &New : Error.all()) {
    auto IsSame = [&](const Diagnostic &Old) {
      return Old.Range.Loc == New.Range.Loc && Old.Message == New.Message;
    };
    if (IsRule || !(IsSame(*Errors) || llvm::any_of(Errors->Later, IsSame)))
      Errors->Later.push_back(std::move(New));
  }
}

bool Checkpoint::goOn() {
  if (!M.Run.isCheck())
    stop();
  ++M.Gaps;
  if (Errors)
    llvm::append_range(M.Warnings, Errors->all());
  return false;
}

void Checkpoint::stop() {
  // With no error of its own, this step is part of one that has failed.
  if (!Errors)
    throw Handoff{Handoff::AfterError};
  constexpr StringLiteral More = "there may be more errors after this one";
  // If the failures were mostly one mistake found again, there is little to
  // add.
  if (IsIncomplete && Failures >= MostFailures &&
      Errors->Later.size() >= MostFailures / 2)
    if (Diagnostic &Last = Errors->Later.back();
        Last.Notes.empty() || Last.Notes.back().Message != More)
      Last.note(More);
  throw Failure(std::move(*Errors));
}

static void forceParts(Machine &M, Cell &C, Checkpoint &Errors) {
  Errors.run([&] {
    checkStack();
    Node Shape = shapeOf(M, C);
    for (size_t I = 0; Shape.isContainer() && I != Shape.size(); ++I)
      if (childAt(Shape, I).has(Node::Waiting) && C.State != Cell::Done)
        forceParts(M, childAt(M, C, I), Errors);
  });
}

Node tony::forceEveryPart(Machine &M, Cell &C) {
  Checkpoint Errors(M);
  try {
    return force(M, C);
  } catch (const Failure &First) {
    Errors.add(First);
  } catch (const Handoff &Stop) {
    // The parts after one that needs an effect may still have errors.
    if (!M.Run.isCheck() || Stop.Why != Handoff::AfterError)
      throw;
  }
  forceParts(M, C, Errors);
  Errors.pass();
  throw Handoff{Handoff::AfterError};
}
