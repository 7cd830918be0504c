// What functions of the C, C++ and Fortran libraries do to the program's memory.
#pragma once

#include "shadow/Numbers.h"

namespace bmoa {

struct LibraryFunction {
  enum Kind {
    Copies,           ///< Size bytes from Source to Target
    Sets,             ///< Size bytes at Target
    Fills,            ///< Size times Count bytes at Target, unless it fails
    ReadsOne,         ///< one value at Target
    Scans,            ///< one value at each argument from Target on, as many as it returns
    CopiesArray,      ///< from the Fortran descriptor Source to Target
    FillsArray,       ///< the Fortran descriptor Target
    CopiesArrayBack,  ///< the same, and then frees Source
    ReducesArray,     ///< the descriptor Target, with the mask or second vector Source
    MultipliesArrays, ///< the descriptors Source and the next, into Target
    Parses,           ///< its result from a text
    ChangesEnvironment
  };
  /// What stands in place of an argument's index.
  enum { None = -2, Result = -1 };

  llvm::StringLiteral Name; ///< a final * stands for any ending
  Kind Effect;
  int Target = None, Source = None, Size = None, Count = None;
  BmoaReduction Reduction = BMOA_SUM;

  /// What it reads from a text is an input, which no check may round otherwise.
  bool parses() const { return Effect == ReadsOne || Effect == Scans || Effect == Parses; }
};

const LibraryFunction *findLibraryFunction(const llvm::CallBase &Call);

} // namespace bmoa
