/**
 * Text that cannot drive a terminal or reorder a line: its controls are spelled out, but for tabs
 * and line feeds. Those that JSON leaves bare get JSON's spelling, so a document keeps its value.
 */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]|\p{Bidi_Control}/gu, (character) => {
    const code = character.charCodeAt(0);
    const digits = code.toString(16);
    return code < 0x20 ? `\\x${digits.padStart(2, "0")}` : `\\u${digits.padStart(4, "0")}`;
  });
}
