// Switches between fibers in a few instructions, on the processors where we know how.
#pragma once

#if defined(__x86_64__) && defined(__ELF__) && !defined(CS2CU_UCONTEXT)
#define CS2CU_DIRECT_SWITCH

namespace cs2cu {

struct Registers {
    void *stack, *code, *frame;

    // The compiler saves the other registers, and only those that are in use, because they are all declared lost.
    __attribute__((always_inline)) void switch_to(Registers& other) {
        Registers *from = this, *to = &other;
        asm volatile(
            "lea 1f(%%rip), %%rax\n"
            "mov (%1), %%rcx; mov 8(%1), %%rdx; mov 16(%1), %%rbx\n"
            "mov %%rsp, (%0); mov %%rax, 8(%0); mov %%rbp, 16(%0)\n"
            "mov %%rcx, %%rsp; mov %%rbx, %%rbp; jmp *%%rdx\n"
            "1:"
            : "+D"(from), "+S"(to)
            :
            : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
#ifdef __AVX512F__
              "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27",
              "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#endif
#ifdef __APX_F__
              "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31",
#endif
              "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
              "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)");
    }
};

}  // namespace cs2cu

#endif
