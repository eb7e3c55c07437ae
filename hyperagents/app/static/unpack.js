// Reads a track that export/packing.py has written.

async function unpackTrack(text) {
  const zipped = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const content = new Uint8Array(await new Response(stream).arrayBuffer());
  const [decoder, latest] = [new TextDecoder(), []];
  let offset = content.indexOf("\n".charCodeAt(0)) + 1;
  return JSON.parse(decoder.decode(content.subarray(0, offset)), (_, value) => {
    if (!value?.array) return value;
    const [slot, length] = value.bytes;
    const [bytes, before] = [content.slice(offset, (offset += length)), latest[slot] ?? []];
    for (let i = Math.min(length, before.length) - 1; i >= 0; i--) bytes[i] ^= before[i];
    latest[slot] = bytes;
    return value.array === "Json" ? JSON.parse(decoder.decode(bytes)) : new ARRAYS[value.array](bytes.buffer);
  });
}
