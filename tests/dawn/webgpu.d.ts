// The package's own types bring a second set of WebGPU globals, which clash with Deno's.
export function create(options: string[]): GPU;
