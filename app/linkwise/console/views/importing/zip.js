// The files in a zip. The browser inflates them; this only reads the archive's directory.

const END_OF_DIRECTORY = 0x06054b50;
const END_LENGTH = 22;
const LONGEST_COMMENT = 0xffff;
const [STORED, DEFLATED] = [0, 8];

/** Each file as `{path, size, read()}`, where `read` gives a `Blob`. */
export async function filesInZip(zip) {
  const bytes = async (start, end) => new DataView(await zip.slice(start, end).arrayBuffer());
  const tail = await bytes(-END_LENGTH - LONGEST_COMMENT);
  let end = tail.byteLength - END_LENGTH;
  while (end >= 0 && tail.getUint32(end, true) !== END_OF_DIRECTORY) end--;
  if (end < 0) throw new Error("it is not a zip, or it is cut short");
  const [length, start] = [12, 16].map((field) => tail.getUint32(end + field, true));
  if (start === 0xffffffff) throw new Error("it is too large for a browser: use linkwise import");
  const directory = await bytes(start, start + length);
  const files = [];
  for (let at = 0; at < directory.byteLength;) {
    const [flags, method, name, extra, comment] = [8, 10, 28, 30, 32].map((field) =>
      directory.getUint16(at + field, true),
    );
    const [packed, size, header] = [20, 24, 42].map((field) =>
      directory.getUint32(at + field, true),
    );
    const path = new TextDecoder()
      .decode(directory.buffer.slice(at + 46, at + 46 + name))
      .replaceAll("\\", "/");
    at += 46 + name + extra + comment;

    async function read() {
      if (flags & 1) throw new Error("it has a password");
      if (method !== STORED && method !== DEFLATED)
        throw new Error("it is packed by a rare method");
      const own = await bytes(header, header + 30);
      const first = header + 30 + own.getUint16(26, true) + own.getUint16(28, true);
      const data = zip.slice(first, first + packed);
      return method === STORED ? data : inflated(data, size);
    }

    if (!path.endsWith("/")) files.push({ path, size, read });
  }
  return files;
}

/** It stops at the stated size, which is the one that limits were checked against. */
async function inflated(data, size) {
  let left = size;
  const bounded = new TransformStream({
    transform(chunk, output) {
      if ((left -= chunk.length) < 0) output.error();
      else output.enqueue(chunk);
    },
  });
  const stream = data
    .stream()
    .pipeThrough(new DecompressionStream("deflate-raw"))
    .pipeThrough(bounded);
  return new Response(stream)
    .blob()
    .catch(() => Promise.reject(new Error("its zip data is damaged")));
}
