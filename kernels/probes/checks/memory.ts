import type { CheckSources } from "./check_source.ts";
import bufferPath from "./wgsl/memory/buffer_path.wgsl" with { type: "text" };
import deviceRead from "./wgsl/memory/device_read.wgsl" with { type: "text" };
import hostComparison from "./wgsl/memory/host_comparison.wgsl" with { type: "text" };
import scratchPath from "./wgsl/memory/scratch_path.wgsl" with { type: "text" };
import storageWrite from "./wgsl/memory/storage_write.wgsl" with { type: "text" };
import textureRead from "./wgsl/memory/texture_read.wgsl" with { type: "text" };
import textureWrite from "./wgsl/memory/texture_write.wgsl" with { type: "text" };
import workgroup from "./wgsl/memory/workgroup.wgsl" with { type: "text" };

/** The checks of loads and stores. */
export const MEMORY: CheckSources = {
  "device-read": { code: deviceRead },
  "device-write": { code: storageWrite },
  "workgroup-read": { code: workgroup, defines: { READ: true } },
  "workgroup-write": { code: workgroup, defines: { WRITE: true } },
  "host-comparison": { code: hostComparison },
  "global-path": { code: storageWrite, defines: { READ_BACK: true } },
  "buffer-path": { code: bufferPath },
  "scratch-path": { code: scratchPath },
  "workgroup-path": { code: workgroup },
  "texture-read": { code: textureRead },
  "texture-write": { code: textureWrite },
};
