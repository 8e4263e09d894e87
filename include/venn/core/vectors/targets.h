#pragma once

// Which instruction sets Highway compiles for. It must come before any of its headers.
//
// Highway's library is not linked (cmake/Dependencies.cmake says why), so the kernels do without
// its assertions and ask the compiler about the processor.
#define HWY_IS_DEBUG_BUILD 0
#ifdef __x86_64__
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
