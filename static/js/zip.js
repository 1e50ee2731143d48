// Writes a zip without compression.
const UTF8_NAMES = 0x800;
const FIRST_DAY = 0x21;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

const crc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), -1);
const short = (value) => [value & 0xff, (value >>> 8) & 0xff];
const long = (value) => [...short(value), ...short(value >>> 16)];

export async function zip(entries) {
  const [body, directory] = [[], []];
  let offset = 0;
  for (const [path, file] of entries) {
    const name = new TextEncoder().encode(path);
    const bytes = new Uint8Array(await file.arrayBuffer());
    const shared = [
      ...[20, UTF8_NAMES, 0, 0, FIRST_DAY].flatMap(short),
      ...[crc32(bytes), bytes.length, bytes.length].flatMap(long),
      ...[name.length, 0].flatMap(short),
    ];
    const head = Uint8Array.from([...long(0x04034b50), ...shared, ...name]);
    body.push(head, bytes);
    directory.push(...long(0x02014b50), ...short(20), ...shared, ...Array(10).fill(0), ...long(offset), ...name);
    offset += head.length + bytes.length;
  }
  const counts = [0, 0, entries.length, entries.length].flatMap(short);
  const end = [...long(0x06054b50), ...counts, ...long(directory.length), ...long(offset), ...short(0)];
  return new Blob([...body, Uint8Array.from(directory), Uint8Array.from(end)]);
}
