// The kernels of one precision, compiled for the processor. SARM_NAMES lists them.
#include <map>
#include <random>
#include <string>
#include <tuple>

#include "intrinsics.hpp"
#include "sarm/kernels.cu"

constexpr unsigned kMostSharedBytes = 227 << 10, kGuardBytes = 64;
alignas(16) thread_local unsigned char sharedBytes[kMostSharedBytes + kGuardBytes];

namespace {

template <typename T>
T takeArgument(const char* packed, std::size_t& used) {
    T value;
    used = (used + alignof(T) - 1) / alignof(T) * alignof(T);
    std::memcpy(&value, packed + used, sizeof(T));
    used += sizeof(T);
    return value;
}

// Makes a kernel the one to run, and returns the bytes of arguments that it takes.
template <auto function, typename... Arguments>
std::size_t bind(const char* packed, void (*)(Arguments...)) {
    std::size_t used = 0;
    const std::tuple<Arguments...> arguments{takeArgument<Arguments>(packed, used)...};
    host::kernel = [arguments] { std::apply(function, arguments); };
    return used;
}

#define SARM_NAME(name) {#name, [](const char* packed) { return bind<sarm::name>(packed, sarm::name); }},
const std::map<std::string, std::size_t (*)(const char*)> kBinders = {SARM_NAMES};

}  // namespace

// False for a launch that a GPU would refuse, or one that writes past its shared memory. That memory starts as NaN.
extern "C" bool launch(const char* name, unsigned blocks, unsigned threads, unsigned shared, const char* packed,
                       std::size_t bytes) {
    if (kBinders.at(name)(packed) != bytes || blocks == 0 || threads == 0 || threads > host::kMostThreads ||
        threads % host::kWarp != 0 || shared > kMostSharedBytes) {
        return false;
    }
    gridDim.x = blocks;
    blockDim.x = threads;
    static std::minstd_rand directions;
    const bool lastBlockFirst = directions() % 2;
    for (unsigned turn = 0; turn < blocks; turn++) {
        blockIdx.x = lastBlockFirst ? blocks - 1 - turn : turn;
        std::memset(sharedBytes, 0xFF, shared + kGuardBytes);
        host::runBlock(directions() % 2);
        if (std::count(sharedBytes + shared, sharedBytes + shared + kGuardBytes, 0xFF) != kGuardBytes) return false;
    }
    return true;
}
