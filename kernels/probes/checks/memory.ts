import type { CheckSources } from "./check_source.ts";
import bufferPath from "./wgsl/memory/buffer_path.wgsl" with { type: "text" };
import deviceRead from "./wgsl/memory/device_read.wgsl" with { type: "text" };
import deviceWrite from "./wgsl/memory/device_write.wgsl" with { type: "text" };
import globalPath from "./wgsl/memory/global_path.wgsl" with { type: "text" };
import hostComparison from "./wgsl/memory/host_comparison.wgsl" with { type: "text" };
import scratchPath from "./wgsl/memory/scratch_path.wgsl" with { type: "text" };
import textureRead from "./wgsl/memory/texture_read.wgsl" with { type: "text" };
import textureWrite from "./wgsl/memory/texture_write.wgsl" with { type: "text" };
import workgroupPath from "./wgsl/memory/workgroup_path.wgsl" with { type: "text" };
import workgroupRead from "./wgsl/memory/workgroup_read.wgsl" with { type: "text" };
import workgroupWrite from "./wgsl/memory/workgroup_write.wgsl" with { type: "text" };

/** The checks of loads and stores. */
export const MEMORY: CheckSources = {
  "device-read": { code: deviceRead },
  "device-write": { code: deviceWrite },
  "workgroup-read": { code: workgroupRead },
  "workgroup-write": { code: workgroupWrite },
  "host-comparison": { code: hostComparison },
  "global-path": { code: globalPath },
  "buffer-path": { code: bufferPath },
  "scratch-path": { code: scratchPath },
  "workgroup-path": { code: workgroupPath },
  "texture-read": { code: textureRead },
  "texture-write": { code: textureWrite },
};
