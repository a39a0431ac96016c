import { type DeviceInfo, sameDeviceName } from "./device_info.ts";
import { InputError } from "./errors.ts";

/** A kernel's launch parameters by name, such as `{ workgroupSize: 256 }`. */
export type Launch = Readonly<Record<string, number>>;

/** Launch parameters by tuning key. A plan's `tunable.key` names its entry. */
export type Tuning = Readonly<Record<string, Launch>>;

export const TUNING_FORMAT = 1;

/** What `kgauge tune` saves. Other fields record the search, and the library ignores them. */
export interface TuningFile {
  readonly format: number;
  readonly device: { readonly name: string };
  /** The winners by tuning key. An empty `launch` keeps the built-in parameters. */
  readonly kernels: Readonly<Record<string, { readonly launch: Launch }>>;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The error for a tuning file that cannot be used as it is. */
export function damagedTuning(source: string, problem: string): InputError {
  return new InputError(
    `${source} is damaged, or is no tuning file: ${problem}. Make a new one with kgauge tune`,
  );
}

function validated(file: unknown, source: string): TuningFile {
  if (!isRecord(file) || typeof file.format !== "number") {
    throw damagedTuning(source, `it has no "format" number`);
  }
  if (file.format !== TUNING_FORMAT) {
    throw new InputError(
      `${source} has format ${file.format}, but this kgauge reads format ${TUNING_FORMAT}; ` +
        `upgrade kgauge, or make a new file with kgauge tune`,
    );
  }
  if (!isRecord(file.device) || typeof file.device.name !== "string") {
    throw damagedTuning(source, "it names no device");
  }
  if (!isRecord(file.kernels)) throw damagedTuning(source, `it has no "kernels"`);
  for (const [key, entry] of Object.entries(file.kernels)) {
    const isSound = isRecord(entry) && isRecord(entry.launch) &&
      Object.values(entry.launch).every((it) => Number.isSafeInteger(it) && Number(it) >= 1);
    if (isSound) continue;
    throw damagedTuning(source, `${JSON.stringify(key)} needs a launch of positive whole numbers`);
  }
  return file as unknown as TuningFile;
}

/**
 * Reads the text of a tuning file, for the `tuning` option of a `Gpu`. `source` is the file's name
 * in messages. Opening a `Gpu` fails if the file was made on another device.
 */
export function parseTuningFile(text: string, source = "the tuning file"): TuningFile {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    // Read as UTF-8, UTF-16 has a zero beside every ASCII character.
    if (text.includes("{\0")) throw new InputError(`${source} is UTF-16; save it as UTF-8`);
    throw damagedTuning(source, "it is not complete JSON");
  }
  return validated(parsed, source);
}

/**
 * The launch parameters for a device. Throws if they come from a file made on another. Files of
 * version 0.1.0 name a device by its adapter's description, so that matches too.
 */
export function tuningFor(
  { name }: Pick<DeviceInfo, "name">,
  tuning: Tuning | TuningFile,
  description = name,
): Tuning {
  if (!isRecord(tuning)) {
    throw new InputError("tuning must be launch parameters by key, or parseTuningFile(text)");
  }
  if (!("format" in tuning || "kernels" in tuning)) return tuning;
  const file = validated(tuning, "the tuning file");
  if (![name, description].some((it) => sameDeviceName(it, file.device.name))) {
    throw new InputError(
      `the tuning file was made on another device, ${JSON.stringify(file.device.name)}; this is ` +
        `${JSON.stringify(name)}. Make one for it with kgauge tune --tuning NEW_FILE`,
    );
  }
  return Object.fromEntries(Object.entries(file.kernels).map(([key, { launch }]) => [key, launch]));
}
