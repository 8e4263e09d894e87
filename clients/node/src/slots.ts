const SLOTS = 16384;

/** The CRC-16 (XMODEM) of a whole text, as a slot. */
function slotOf(text: string): number {
  let crc = 0;
  for (const byte of Buffer.from(text)) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; ++bit) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return crc % SLOTS;
}

/** A hash tag for the slot of a key that has none. */
function tagFor(key: string): string {
  if (key !== "" && !key.includes("}")) return key;
  const slot = slotOf(key);
  let tag = 0;
  while (slotOf(String(tag)) !== slot) ++tag;
  return String(tag);
}

/** Another name in the slot of a key. Up to any brace it begins alike, for ACL patterns' sake. */
export function besideKey(key: string, suffix: string): string {
  const hasTag = /^[^{]*\{[^}]+\}/.test(key);
  return `${hasTag ? key : `${key.split("{")[0]}{${tagFor(key)}}`}:${suffix}`;
}
