import { open } from "node:fs/promises"

/** At most the last `most` bytes of a file, and whether there were more. */
export async function readEnd(path: string, most: number): Promise<{ text: string; truncated: boolean }> {
  const file = await open(path)
  try {
    const { size } = await file.stat()
    const position = Math.max(0, size - most)
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(size - position), position })
    return { text: buffer.toString("utf8", 0, bytesRead), truncated: position > 0 }
  } finally {
    await file.close()
  }
}
