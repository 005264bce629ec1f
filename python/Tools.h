//===- Tools.h - The tools' `main` functions, as the wheel renames them -*- C++
//-*-===//

#ifndef QUANT_OPT_PYTHON_TOOLS_H
#define QUANT_OPT_PYTHON_TOOLS_H

int runCompile(int argc, char **argv);
int runOpt(int argc, char **argv);
int runRun(int argc, char **argv);
int runTranslate(int argc, char **argv);

#endif // QUANT_OPT_PYTHON_TOOLS_H
