// Runs a block of CUDA threads on one processor thread. Each has its own stack, and gives way at a barrier.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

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
inline std::uint64_t progress;  // Counts arrivals at barriers, and threads that end.
inline std::function<void()> kernel;
inline Barrier ofBlock, ofWarp[kMostThreads / kWarp];

inline void await(Barrier& barrier, unsigned threads) {
    const unsigned round = barrier.passed;
    progress++;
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
    progress++;
    switchStack(&tops[threadIdx.x], scheduler);
}

// Lets a thread run until it waits or ends.
inline void resume(unsigned thread) {
    if (!tops[thread]) {
        void** const frame = stacks[thread] + kStackWords - 8;
        frame[6] = reinterpret_cast<void*>(runThread);  // The return address, above the six registers.
        tops[thread] = frame;
    }
    if (!ended[threadIdx.x = thread]) switchStack(&scheduler, tops[thread]);
}

// Each warp runs as far ahead of the others as it can, so a race shows in one of the two directions.
inline void runBlock(bool backwards) {
    const auto threadAt = [=](unsigned turn) { return backwards ? blockDim.x - 1 - turn : turn; };
    std::fill_n(tops, blockDim.x, nullptr);
    std::fill_n(ended, blockDim.x, false);
    resume(threadAt(0));
    if (ended[threadAt(0)]) {  // It met no barrier, so no other will.
        for (unsigned turn = 1; turn < blockDim.x; turn++) {
            threadIdx.x = threadAt(turn);
            kernel();
        }
        return;
    }
    while (std::count(ended, ended + blockDim.x, false) > 0) {
        const std::uint64_t before = progress;
        for (unsigned first = 0; first < blockDim.x; first += kWarp) {
            for (std::uint64_t seen = ~progress; std::exchange(seen, progress) != progress;) {
                for (unsigned turn = first; turn < first + kWarp; turn++) resume(threadAt(turn));
            }
        }
        if (progress == before) throw std::logic_error("a barrier is never met");
    }
}

}  // namespace host
