#pragma once

// Compiles a kernel twice on x86-64, and lets the loader pick the AVX2 copy where it can run.
#if defined(__x86_64__) && !defined(__clang__)
#define VENN_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define VENN_WIDE_VECTORS
#endif
