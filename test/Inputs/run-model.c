//===- run-model.c - Runs a model under QEMU or Node ----------------------===//
//
// It makes its own system calls, so that it needs no C library. On a Cortex-M
// it is the whole firmware, and the macro RAM gives the start of 4 MiB of
// memory. Standard input holds the numbers of runs, of inputs and of outputs
// and the size of each tensor, in 32 bits, and then each run's inputs. The last
// outputs go to standard output, and then the state if there is one.
//
//===----------------------------------------------------------------------===//

#include <stddef.h>
#include <stdint.h>

// The model and the linker fix these names, and system calls give integers.
// NOLINTBEGIN(*-identifier-naming, *-internal-linkage, *-int-to-ptr)

size_t model_workspace_size(void);
__attribute__((weak)) size_t model_state_size(void);
__attribute__((weak)) void model_reset_state(void *state);
int model_run(const void *const *inputs, void *const *outputs, void *workspace);

enum { MaxTensors = 64, Failed = 99 };

void start(void);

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

#if defined(__wasm__)

// run-wasm.mjs defines these.
__attribute__((import_name("leave"))) void leave(int status);
__attribute__((import_name("move"))) long move(int isOutput, char *bytes,
                                               long size);

/// Garbage. The last that is allocated ends where memory does.
static void *allocate(long size, long alignment) {
  enum { Page = 65536 };
  long pages = size / Page + 1;
  long end = ((long)__builtin_wasm_memory_grow(0, pages) + pages) * Page;
  return memset((void *)((end - size) / alignment * alignment), 0xa5, size);
}

#elif defined(RAM)

static long semihost(long number, long a, long b, long c) {
  long block[] = {a, b, c};
  register long result __asm__("r0") = number;
  register long *arguments __asm__("r1") = block;
  __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(arguments) : "memory");
  return result;
}

static void leave(int status) {
  enum { ExitWithStatus = 0x20, Finished = 0x20026 };
  semihost(ExitWithStatus, Finished, status, 0);
}

static long move(int isOutput, char *bytes, long size) {
  enum { Open = 1, Write = 5, Read = 6, ForWriting = 4 };
  long stream = semihost(Open, (long)":tt", isOutput ? ForWriting : 0, 3);
  return size - semihost(isOutput ? Write : Read, stream, (long)bytes, size);
}

enum { Stack = 0x10000, Memory = 0x400000 };

/// Garbage. The first word after the stack counts the bytes that are taken.
static void *allocate(long size, long alignment) {
  long *taken = (long *)(RAM + Stack);
  *taken += (size + 127) / 64 * 64;
  long offset = (Stack + *taken - size) / alignment * alignment;
  if (offset + size > Memory)
    leave(Failed);
  return memset((char *)RAM + offset, 0xa5, size);
}

static void fault(void) { leave(Failed); }

// As in real firmware, only a hard-float program switches the FPU on.
static void reset(void) {
#ifdef __ARM_FP
  *(volatile uint32_t *)0xe000ed88 = 0xf << 20;
  __asm__ volatile("dsb; isb");
#endif
  start();
}

__attribute__((used,
               section(".vectors"))) static void (*const vectors[])(void) = {
    (void (*)(void))(RAM + Stack), reset, fault, fault};

#else

enum { Page = 65536 };

#if defined(__arm__)
enum { Read = 3, Write = 4, Exit = 1, Map = 192, Protect = 125 };
#define ARGUMENT "r"
#define NUMBER "r7"
#define TRAP "svc 0"
#else
enum { Read = 63, Write = 64, Exit = 93, Map = 222, Protect = 226 };
#if defined(__riscv)
#define ARGUMENT "a"
#define NUMBER "a7"
#define TRAP "ecall"
#else
#define ARGUMENT "x"
#define NUMBER "x8"
#define TRAP "svc 0"
#endif
#endif

static long call(long number, long a, long b, long c, long d) {
  register long first __asm__(ARGUMENT "0") = a;
  register long second __asm__(ARGUMENT "1") = b;
  register long third __asm__(ARGUMENT "2") = c;
  register long fourth __asm__(ARGUMENT "3") = d;
  register long file __asm__(ARGUMENT "4") = -1;
  register long offset __asm__(ARGUMENT "5") = 0;
  register long which __asm__(NUMBER) = number;
  __asm__ volatile(TRAP
                   : "+r"(first)
                   : "r"(second), "r"(third), "r"(fourth), "r"(file),
                     "r"(offset), "r"(which)
                   : "memory");
  return first;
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

static void leave(int status) { call(Exit, status, 0, 0, 0); }

static long move(int isOutput, char *bytes, long size) {
  return call(isOutput ? Write : Read, isOutput, (long)bytes, size, 0);
}

#endif

static void transfer(int isOutput, char *bytes, long size) {
  for (long done = 0; size > 0; bytes += done, size -= done) {
    done = move(isOutput, bytes, size);
    if (done <= 0)
      leave(Failed);
  }
}

void start(void) {
  int32_t counts[3] = {0};
  int32_t sizes[MaxTensors] = {0};
  void *tensors[MaxTensors];
  transfer(0, (char *)counts, sizeof(counts));
  long inputs = counts[1];
  long total = inputs + counts[2];
  if (inputs < 0 || total < inputs || total >= MaxTensors)
    leave(Failed);
  transfer(0, (char *)sizes, total * (long)sizeof(*sizes));
  for (long i = 0; i < total; ++i)
    tensors[i] = allocate(sizes[i], 1);
  if (model_state_size) {
    sizes[total] = (int32_t)model_state_size();
    tensors[total] = allocate(sizes[total], 64);
    model_reset_state(tensors[total++]);
  }
  void *workspace = allocate((long)model_workspace_size(), 64);
  int status = 0;
  for (long run = 0; run < counts[0] && status == 0; ++run) {
    for (long i = 0; i < inputs; ++i)
      transfer(0, tensors[i], sizes[i]);
    status =
        model_run((const void *const *)tensors, tensors + inputs, workspace);
  }
  for (long i = inputs; i < total; ++i)
    transfer(1, tensors[i], sizes[i]);
  leave(status);
}

// NOLINTEND(*-identifier-naming, *-internal-linkage, *-int-to-ptr)
