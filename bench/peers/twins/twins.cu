// The twins of the kernels in twins.wgsl, for Nsight Compute to count. count.py builds and runs this.
// `volatile` and `unroll 1` keep the compiler from merging accesses, or regrouping the lanes of a loop.

#include <cstdio>
#include <cuda_fp16.h>
#include <vector>

#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)
#define LX threadIdx.x
#define LY threadIdx.y
#define KERNEL(name, T) extern "C" __global__ void name(const T *x, T *y)

using u32 = unsigned;
struct Point { u32 x, y, z; };
struct Particle { uint4 position, velocity; };
constexpr u32 N = 64;

KERNEL(copy, u32) { y[GX] = x[GX]; }
KERNEL(misaligned, u32) { y[GX + 3] = x[GX + 1]; }
KERNEL(strided, u32) { y[3 * GX] = x[16 * GX]; }
KERNEL(partial_subgroup, u32) { y[GX] = x[5 * GX]; }
KERNEL(gather, u32) { y[GX] = x[x[GX] % 512]; }
KERNEL(struct_member, u32) { y[GX] = ((const Point *)x)[GX].y; }
KERNEL(struct_whole, Point) { y[GX] = x[GX]; }
KERNEL(struct_vectors, Particle) { y[GX] = x[GX]; }
KERNEL(f16_strided, half) { y[GX + 1] = x[3 * GX]; }
KERNEL(vec2_misaligned, uint2) { y[GX] = x[GX + 1]; }
KERNEL(vec4_strided, uint4) { y[GX + 1] = x[3 * GX]; }
KERNEL(transpose_naive, u32) { y[GX * N + GY] = x[GY * N + GX]; }

template <class T, u32 SIDE, u32 ROW> __device__ void transpose(const T *x, T *y) {
  __shared__ T tile[SIDE][ROW];
  tile[LY][LX] = x[GY * N + GX];
  __syncthreads();
  y[(blockIdx.x * SIDE + LY) * N + blockIdx.y * SIDE + LX] = tile[LX][LY];
}
KERNEL(transpose_tiled, u32) { transpose<u32, 32, 32>(x, y); }
KERNEL(transpose_padded, u32) { transpose<u32, 32, 33>(x, y); }
KERNEL(transpose_f16, half) { transpose<half, 32, 32>(x, y); }
KERNEL(transpose_vec2, uint2) { transpose<uint2, 16, 16>(x, y); }
KERNEL(transpose_vec4, uint4) { transpose<uint4, 16, 16>(x, y); }

KERNEL(product_vec4, uint4) {
  __shared__ uint4 tile[16][16];
  tile[LY][LX] = x[GY * N + GX];
  __syncthreads();
  uint4 sum = {};
#pragma unroll 1
  for (u32 k = 0; k < 16; k++) {
    uint4 a = tile[LY][k], b = tile[k][LX];
    sum = {sum.x + a.x * b.x, sum.y + a.y * b.y, sum.z + a.z * b.z, sum.w + a.w * b.w};
  }
  y[GY * N + GX] = sum;
}

KERNEL(product_naive, u32) {
  u32 sum = 0;
#pragma unroll 1
  for (u32 k = 0; k < N; k++) sum += x[GY * N + k] * x[(N + k) * N + GX];
  y[GY * N + GX] = sum;
}

KERNEL(reduce_divergent, u32) {
  __shared__ volatile u32 part[256];
  part[LX] = x[GX];
  for (u32 step = 1; step < 256; step *= 2) {
    __syncthreads();
    if (LX % (2 * step) == 0) part[LX] = part[LX] + part[LX + step];
  }
  if (LX == 0) y[blockIdx.x] = part[0];
}

KERNEL(reduce_strided, u32) {
  __shared__ volatile u32 part[256];
  part[LX] = x[GX];
  for (u32 step = 1; step < 256; step *= 2) {
    __syncthreads();
    u32 at = 2 * step * LX;
    if (at < 256) part[at] = part[at] + part[at + step];
  }
  if (LX == 0) y[blockIdx.x] = part[0];
}

KERNEL(reduce_sequential, u32) {
  __shared__ volatile u32 part[256];
  part[LX] = x[GX];
  for (u32 step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (LX < step) part[LX] = part[LX] + part[LX + step];
  }
  if (LX == 0) y[blockIdx.x] = part[0];
}

KERNEL(uneven_loops, u32) {
  u32 count = x[GX] % 8, sum = 0;
#pragma unroll 1
  for (u32 k = 0; k < count; k++) {
    if ((GX + k) % 3 == 0) sum += x[k * 1024 + GX];
  }
  y[GX] = sum;
}

KERNEL(histogram, u32) {
  __shared__ u32 bins[256];
  bins[LX] = 0;
  __syncthreads();
  u32 word = x[GX];
  atomicAdd(&bins[word % 64], word);
  __syncthreads();
  atomicAdd(&y[LX], bins[LX]);
}

constexpr u32 WORDS = 1 << 16;
void *input, *output;

template <class T> void launch(void (*kernel)(const T *, T *), dim3 block) {
  dim3 grid = block.y == 1 ? dim3(8) : dim3(N / block.x, N / block.y);
  kernel<<<grid, block>>>((const T *)input, (T *)output);
}

int main() {
  std::vector<u32> words(WORDS);
  for (u32 i = 0; i < WORDS; i++) words[i] = (i * i * 0x9e3779b1u) >> 18;
  cudaMalloc(&input, 4 * WORDS);
  cudaMalloc(&output, 4 * WORDS);
  cudaMemcpy(input, words.data(), 4 * WORDS, cudaMemcpyHostToDevice);
  for (auto kernel : {copy, misaligned, strided, gather, struct_member, reduce_divergent,
                      reduce_strided, reduce_sequential, uneven_loops, histogram}) {
    launch(kernel, 256);
  }
  launch(partial_subgroup, 48);
  launch(struct_whole, 256);
  launch(struct_vectors, 256);
  launch(f16_strided, 256);
  launch(vec2_misaligned, 256);
  launch(vec4_strided, 256);
  for (auto kernel : {transpose_naive, transpose_tiled, transpose_padded}) launch(kernel, {32, 32});
  launch(transpose_f16, {32, 32});
  launch(transpose_vec2, {16, 16});
  launch(transpose_vec4, {16, 16});
  launch(product_vec4, {16, 16});
  launch(product_naive, {16, 16});
  cudaError_t error = cudaDeviceSynchronize();
  if (error) fprintf(stderr, "%s\n", cudaGetErrorString(error));
  return error != cudaSuccess;
}
