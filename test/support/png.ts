/** The start of a PNG, which is as far as anything here reads one. */
export function pngOf(width: number, height: number) {
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452000000000000000008000000000000000000", "hex");
  png.writeUInt32BE(width, 16);
  png.writeUInt32BE(height, 20);
  return png;
}
