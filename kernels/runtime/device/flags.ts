// WebGPU's constants, which are not globals in Node.

/** `GPUBufferUsage`. */
export const USAGE = { MAP_READ: 1, COPY_SRC: 4, COPY_DST: 8, UNIFORM: 64, STORAGE: 128 } as const;

/** `GPUTextureUsage`. */
export const TEXTURE_USAGE = { COPY_SRC: 1, COPY_DST: 2, SAMPLED: 4, STORAGE: 8 } as const;

/** `GPUMapMode.READ`. */
export const MAP_FOR_READING = 1;

/** `GPUShaderStage.COMPUTE`. */
export const COMPUTE_STAGE = 4;
