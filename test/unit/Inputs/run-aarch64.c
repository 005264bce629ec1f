//===- run-aarch64.c - Runs a model under qemu-user -----------------------===//
//
// There is no libc, so that no cross toolchain is needed. Standard input holds
// the number of inputs, their sizes and the output's, and then their bytes. The
// output goes to standard output.
//
//===----------------------------------------------------------------------===//

#include <stddef.h>
#include <stdint.h>

// The model and the linker fix these names, and system calls give integers.
// NOLINTBEGIN(*-identifier-naming, *-internal-linkage, *-int-to-ptr)

size_t model_workspace_size(void);
int model_run(const void *const *inputs, void *const *outputs, void *workspace);

enum { Read = 63, Write = 64, Exit = 93, Map = 222, Protect = 226 };
enum { Page = 65536, MaxInputs = 8 };

static long call(long number, long a, long b, long c, long d) {
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = -1;
  register long x5 __asm__("x5") = 0;
  register long x8 __asm__("x8") = number;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                   : "memory");
  return x0;
}

void *memmove(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    size_t at = to < from ? i : size - 1 - i;
    ((char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t size) {
  return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = (char)byte;
  return to;
}

/// Garbage that ends at a page that faults.
static void *allocate(long size, long alignment) {
  enum { ReadWrite = 3, PrivateAnonymous = 0x22 };
  long span = (size / Page + 1) * Page;
  long base = call(Map, 0, span + Page, 0, PrivateAnonymous);
  call(Protect, base, span, ReadWrite, 0);
  return memset((void *)(base + (span - size) / alignment * alignment), 0xa5,
                size);
}

static void transfer(long number, void *bytes, long size) {
  if (call(number, number == Write, (long)bytes, size, 0) != size)
    call(Exit, 2, 0, 0, 0);
}

void start(void) {
  long count = 0;
  long sizes[MaxInputs + 1];
  transfer(Read, &count, sizeof(long));
  transfer(Read, sizes, (count + 1) * (long)sizeof(long));
  const void *inputs[MaxInputs];
  for (long i = 0; i < count; ++i) {
    void *input = allocate(sizes[i], 1);
    transfer(Read, input, sizes[i]);
    inputs[i] = input;
  }
  void *output = allocate(sizes[count], 1);
  int status =
      model_run(inputs, &output, allocate((long)model_workspace_size(), 64));
  transfer(Write, output, sizes[count]);
  call(Exit, status, 0, 0, 0);
}

// NOLINTEND(*-identifier-naming, *-internal-linkage, *-int-to-ptr)
