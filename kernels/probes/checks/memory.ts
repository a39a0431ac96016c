import { kernel, word } from "./kernel.ts";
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
export const MEMORY = {
  "device-read": kernel([deviceRead]),
  "device-write": kernel([word("u32"), deviceWrite], { resource: "cells" }),
  "workgroup-read": kernel([workgroupRead]),
  "workgroup-write": kernel([workgroupWrite]),
  "host-comparison": kernel([hostComparison]),
  "global-path": kernel([word("u32"), globalPath], { resource: "cells" }),
  "buffer-path": kernel([bufferPath], { resource: "range" }),
  "scratch-path": kernel([scratchPath]),
  "workgroup-path": kernel([workgroupPath]),
  "texture-read": kernel([textureRead], { resource: "texture" }),
  "texture-write": kernel([word("f32"), textureWrite], { resource: "storage-texture" }),
};
