// Runs a block of CUDA threads on one processor thread. Each has its own stack, and gives way at a barrier.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

struct Extent {
    unsigned x;
};

inline Extent threadIdx, blockIdx, blockDim, gridDim;

// Saves the registers that a call must keep, and goes on from another stack. swapcontext would make a system call.
extern "C" void switchStack(void** from, void* to);
asm(R"(.text
switchStack: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi); mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret)");

namespace host {

constexpr unsigned kMostThreads = 1024, kWarp = 32, kStackWords = 4130;

struct Barrier {
    unsigned arrived, passed;
};

alignas(16) inline void* stacks[kMostThreads][kStackWords];
inline void *tops[kMostThreads], *scheduler;
inline bool ended[kMostThreads];
inline std::uint64_t arrivals;
inline std::function<void()> kernel;
inline Barrier ofBlock, ofWarp[kMostThreads / kWarp];

inline void await(Barrier& barrier, unsigned threads) {
    const unsigned round = barrier.passed;
    arrivals++;
    if (++barrier.arrived == threads) barrier = {0, round + 1};
    while (barrier.passed == round) switchStack(&tops[threadIdx.x], scheduler);
}

// The value of every lane. Rounds take turns at two tables, since a lane may be one round ahead.
inline const std::uint64_t* gatherWarp(std::uint64_t value) {
    static std::uint64_t tables[kMostThreads / kWarp][2][kWarp];
    const unsigned warp = threadIdx.x / kWarp;
    std::uint64_t* const table = tables[warp][ofWarp[warp].passed % 2];
    table[threadIdx.x % kWarp] = value;
    await(ofWarp[warp], kWarp);
    return table;
}

inline void runThread() {
    kernel();
    ended[threadIdx.x] = true;
    switchStack(&tops[threadIdx.x], scheduler);
}

inline void start(unsigned thread) {
    void** const frame = stacks[thread] + kStackWords - 8;
    frame[6] = reinterpret_cast<void*>(runThread);  // The return address, above the six registers.
    ended[threadIdx.x = thread] = false;
    switchStack(&scheduler, frame);
}

inline void runBlock() {
    const std::uint64_t before = arrivals;
    start(0);
    for (unsigned thread = 1; thread < blockDim.x; thread++) {
        if (arrivals == before) {  // The first thread met no barrier, so none will.
            threadIdx.x = thread;
            kernel();
        } else {
            start(thread);
        }
    }
    for (unsigned waiting = arrivals != before; waiting > 0;) {
        const std::uint64_t earlier = arrivals;
        unsigned resumed = waiting = 0;
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
            if (ended[threadIdx.x]) continue;
            switchStack(&scheduler, tops[threadIdx.x]);
            resumed++;
            waiting += !ended[threadIdx.x];
        }
        if (waiting > 0 && waiting == resumed && arrivals == earlier) throw std::logic_error("a barrier is never met");
    }
}

}  // namespace host
